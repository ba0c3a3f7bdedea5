"""Looks inside a workbook's zip archive, since calamine loads a whole sheet whatever its size."""

import io
import re
import zlib
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits
from mastering.engine.reading.padded_numbers import padded_styles, with_zeros

DAMAGED = "The workbook cannot be read: it is damaged or cut short. Save it again as XLSX."

_DAMAGE = (
    BadZipFile,
    zlib.error,
    ParseError,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
    OSError,
)
_STYLES = "xl/styles.xml"
_BLOCK_BYTES = 2**22
_SHEET_START = re.compile(rb"<(\w{1,20}:|)sheetData>")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})(\d{1,10})"[^<>]*+(?<!/)><(?!/)')


def checked_archive(path: Path, *, sample: bool) -> io.BytesIO:
    """The workbook, or for a sample a copy in which long sheets keep only their first rows."""
    try:
        with ZipFile(path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(
                    "The file is a zip archive or a document, and not an XLSX workbook. "
                    "Unpack it, or save the data as XLSX or CSV."
                )
            limits.check_unpacked_size(sum(each.file_size for each in archive.infolist()))
            has_styles = _STYLES in archive.namelist()
            padded = padded_styles(archive.read(_STYLES)) if has_styles else {}
            if sample or padded:
                content = _rewritten(archive, padded, sample=sample)
            else:
                content = io.BytesIO(path.read_bytes())
        with ZipFile(content) as archive:
            for name in archive.namelist():
                _check_extent(archive, name)
    except _DAMAGE as error:
        raise InputError(DAMAGED) from error
    content.seek(0)
    return content


def _rewritten(archive: ZipFile, padded: dict[int, int], *, sample: bool) -> io.BytesIO:
    content = io.BytesIO()
    with ZipFile(content, "w") as copy:
        for name in dict.fromkeys(filter(None, archive.namelist())):
            with archive.open(name) as member:
                data = member.read(limits.SAMPLE_BYTES)
                start = _SHEET_START.search(data)
                is_long = sample and len(data) == limits.SAMPLE_BYTES
                if is_long and start and (end := data.rfind(b"</%srow>" % start[1])) > 0:
                    data = data[:end] + b"</_row></_sheetData></_worksheet>".replace(b"_", start[1])
                else:
                    data += member.read()
            copy.writestr(name, with_zeros(data, padded) if start else data)
    return content


def _check_extent(archive: ZipFile, name: str) -> None:
    """One stray value in a far corner would have calamine allocate every cell up to it."""
    rows = columns = 0
    with archive.open(name) as member:
        data = member.read(_BLOCK_BYTES)
        if not _SHEET_START.search(data):
            return
        while data:
            if cells := _FILLED_CELL.findall(data):
                letters, numbers = map(set, zip(*cells, strict=True))
                rows = max(rows, *map(int, numbers))
                columns = max(columns, *map(_column_number, letters))
            more = member.read(_BLOCK_BYTES)
            data = more and data[-200:] + more  # the overlap holds a cell that was cut in two
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet reaches row {rows:,} and column {columns:,}, and the limit is "
            f"{limits.MAX_SHEET_CELLS:,} cells. Delete stray values, or save the data as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
