"""Turns a text file, gzipped or not, into UTF-8 with line feeds, no BOM and no NUL."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import chardetng_py
import pyarrow as pa

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.options import OptionError

# UTF-32's marks come first, since one of them starts with one of UTF-16's.
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_NOT_A_TABLE = "If it is a picture, an archive or a document, save the data as CSV or XLSX."


def read_text(path: Path, findings: Findings, *, sample: bool) -> tuple[bytes, bool]:
    """Gives the text, and whether a sample has cut it short."""
    size = path.stat().st_size
    with _opened(path) as file:
        data = file.read((limits.SAMPLE_BYTES if sample else limits.most_unpacked_bytes(size)) + 1)
    limits.check_unpacked_size(len(data), size)
    is_cut = sample and len(data) > limits.SAMPLE_BYTES
    text = _decoded(data, findings, is_cut=is_cut).removeprefix(codecs.BOM_UTF8)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = io.BytesIO(text[: limits.SAMPLE_BYTES])
    findings.show(line.decode(errors="ignore").rstrip("\n") for line in head)
    _check_no_nul(text)
    return text, is_cut


def text_pieces(path: Path, encoding: str, size: int) -> Iterator[bytes]:
    """Yields whole lines, about `size` characters at a time, from a file of any length."""
    lines = 0
    with _opened(path) as file, io.TextIOWrapper(file, encoding) as text:
        try:
            while piece := (text.read(size) + text.readline(limits.MAX_LINE_BYTES + 1)).encode():
                _check_no_nul(piece, lines)
                check_line_lengths(piece, lines)
                yield piece if lines else piece.removeprefix(codecs.BOM_UTF8)
                lines += piece.count(b"\n")
        except UnicodeError as error:
            raise OptionError(
                f"The file starts as text in {encoding}, and after line {lines:,} it is not. "
                "Name its encoding.",
                "encoding",
            ) from error


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    with path.open("rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError("The gzip file is damaged or cut short. Pack it again.") from error


def _decoded(data: bytes, findings: Findings, *, is_cut: bool) -> bytes:
    """Gives UTF-8 from the encoding that is named or marked, or else UTF-8 or a code page."""
    marked = (name for name, marks in _BYTE_ORDER_MARKS.items() if data.startswith(marks))
    if not (encoding := findings.options.encoding or next(marked, "")):
        with suppress(OptionError):
            text = _as_utf8(data, "utf-8", is_cut=is_cut)
            findings.settle(encoding="utf-8")
            return text
        encoding = _code_page(data, findings)
    findings.settle(encoding=encoding)
    return _as_utf8(data, findings.options.encoding, is_cut=is_cut)


def _code_page(data: bytes, findings: Findings) -> str:
    """Guesses the code page from the letters, and notes the guess."""
    _check_no_nul(data)
    found: str = chardetng_py.detect(data)
    findings.notes.append(
        f"The file is not UTF-8, and was read as {found}. If letters look wrong, name its encoding."
    )
    return found


def _as_utf8(data: bytes, encoding: str, *, is_cut: bool) -> bytes:
    if encoding == "utf-8" and _is_utf8(data):
        return data  # Most files are, and two copies of a large one would cost time and memory.
    try:
        return codecs.getincrementaldecoder(encoding)().decode(data, final=not is_cut).encode()
    except UnicodeError as error:
        line = _line_at(data, getattr(error, "start", 0))
        raise OptionError(
            f"Line {line:,} is not text in {encoding}. Name another encoding.", "encoding"
        ) from error


def _is_utf8(data: bytes) -> bool:
    buffers = [None, pa.array([0, len(data)]).buffers()[1], pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _check_no_nul(text: bytes, lines_before: int = 0) -> None:
    if (at := text.find(b"\0")) >= 0:
        line = lines_before + _line_at(text, at)
        message = f"Line {line:,} has a NUL character, which cannot be stored."
        if text.count(b"\0", at, at + 100) == 1 or line > 3:
            raise InputError(f"{message} Remove it.")
        raise OptionError(
            f"{message} If the file is text in UTF-16, name its encoding. {_NOT_A_TABLE}",
            "encoding",
        )


def check_line_lengths(text: bytes, lines_before: int = 0) -> None:
    start = 0
    while len(text) - start > limits.MAX_LINE_BYTES:
        end = text.rfind(b"\n", start, start + limits.MAX_LINE_BYTES + 1)
        if end < 0:
            raise InputError(
                f"Line {lines_before + _line_at(text, start):,} is longer than the limit of "
                f"{limits.MAX_LINE_BYTES // 2**20} MiB. Put each record on a line of its own."
            )
        start = end + 1


def _line_at(text: bytes, offset: int) -> int:
    return (text.count(b"\n", 0, offset) or text.count(b"\r", 0, offset)) + 1
