"""Tells a workbook from a zip of files, and unpacks the latter within the limits."""

import errno
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory, mkdtemp
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from mastering.engine.core.errors import EmptyFileError, InputError
from mastering.engine.core.names import visible
from mastering.engine.reading import limits

ZIP_START = b"PK\x03\x04"
XLSX_PART, ODS_PART = "xl/workbook.xml", "content.xml"

_DOCUMENT_PARTS = {XLSX_PART, "[Content_Types].xml", "mimetype"}
_DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, ValueError, SyntaxError)


@contextmanager
def opened_zip(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            members = archive.infolist()
            limits.check_unpacked_size(sum(x.file_size for x in members), path.stat().st_size)
            # Python unpacks a block of the other methods whole, whatever size the zip declares.
            if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in members):
                raise InputError("The zip is packed by an unusual method. Unpack it first.")
            yield archive
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno != errno.EINVAL:  # a seek before the start
            raise
        raise InputError(
            "The workbook or zip cannot be read: it is damaged, cut short or has a password. "
            "Save it again."
        ) from error


def is_zip_of_files(path: Path) -> bool:
    """Tells whether the file is a zip, other than a workbook or another document."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if file.read(len(ZIP_START)) != ZIP_START:
            return False
    with opened_zip(path) as archive:
        return _DOCUMENT_PARTS.isdisjoint(archive.namelist())


def unpack(path: Path, folder: Path) -> list[Path]:
    """Copies each of the zip's files into the folder, under its own name without its folders."""
    copies = []
    with opened_zip(path) as archive:
        for member in _files_in(archive):
            copies.append(Path(mkdtemp(dir=folder), _name_of(member)))
            with archive.open(member) as packed, copies[-1].open("wb") as plain:
                shutil.copyfileobj(packed, plain)
    if any(map(is_zip_of_files, copies)):
        raise InputError("The zip holds another zip. Unpack it first.")
    return copies


@contextmanager
def unpacked(path: Path) -> Iterator[list[Path]]:
    """Gives the file itself, or passing copies of the files in it if it is a zip."""
    if not is_zip_of_files(path):
        yield [path]
        return
    with TemporaryDirectory(prefix="samewise-") as folder:
        yield unpack(path, Path(folder))


@contextmanager
def one_file(path: Path) -> Iterator[Path]:
    """Gives the file itself, or the only file in it if it is a zip."""
    if path.exists() and not path.is_file():
        raise InputError("This is a folder, a pipe or a device. Name a file.")
    with unpacked(path) as files:
        if len(files) > 1:
            raise InputError(f"The zip holds {len(files)} files, where one is needed. Unpack it.")
        yield files[0]


def _files_in(archive: ZipFile) -> list[ZipInfo]:
    files = [each for each in archive.infolist() if not (each.is_dir() or _is_hidden(each))]
    if not files:
        raise EmptyFileError("The zip holds no file.")
    if len(files) > limits.MAX_FILES_IN_A_ZIP:
        raise InputError(
            f"The zip holds {len(files):,} files, and the limit is {limits.MAX_FILES_IN_A_ZIP}."
        )
    return files


def _is_hidden(member: ZipInfo) -> bool:
    """Tells the files that macOS, Windows and Excel leave beside a person's own."""
    name = _name_of(member)
    return name.startswith((".", "~$")) or name.lower() in ("", "thumbs.db", "desktop.ini")


def _name_of(member: ZipInfo) -> str:
    """Gives a name that every system can store, and that cannot lead to another folder."""
    name = visible(PureWindowsPath(member.filename).name)
    return re.sub(r'[:*?"<>|]', "_", name).encode()[-200:].decode(errors="ignore")
