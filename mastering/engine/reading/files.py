"""Tells a file's format from its bytes, and hands it to that format's reader."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TypeAlias

import pyarrow as pa

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.reading import limits
from mastering.engine.reading.delimited import delimited_pieces, read_delimited
from mastering.engine.reading.findings import Findings, Format
from mastering.engine.reading.json_lines import json_lines_pieces, read_json_lines
from mastering.engine.reading.parquet import parquet_pieces, read_arrow, read_parquet
from mastering.engine.reading.table import STAGE, TextTable
from mastering.engine.reading.text import read_text, text_pieces
from mastering.engine.reading.workbook import read_workbook

Origin: TypeAlias = Path | pa.Table
"""Where rows come from: a file, or a table that a Python program holds."""

_JSON_DOCUMENT = re.compile(rb"\s*(\[\s*[{\[]|\[\s*\]\s*$|[{\[][ \t]*\n)")
_JSON_LINES = re.compile(rb'(\s*+(//|#|```).*\n){0,20}\s*+\{\s*["}]')
_DOCUMENT = re.compile(rb"\s*(<[?!]|<(html|table)\b|%PDF|\{\\rtf)", re.IGNORECASE)


def source_name(file_name: str) -> str:
    """Both `people.csv` and `people.csv.gz` are the source `people`."""
    path = PurePath(file_name)
    return PurePath(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def read_table(
    origin: Origin, findings: Findings, progress: Progress = unwatched, *, sample: bool = False
) -> TextTable:
    """Options that the format has no use for are cleared. A sample is the file's first rows."""
    progress(STAGE, 0)
    if isinstance(origin, pa.Table):
        return read_arrow(origin, findings)
    _check_is_file(origin)
    limits.check_file_size(origin.stat().st_size)
    match _binary_format(origin, findings):
        case Format.XLSX:
            return read_workbook(origin, findings, progress, sample=sample)
        case Format.PARQUET:
            return read_parquet(origin, findings, progress, sample=sample)
    text, is_cut = read_text(origin, findings, sample=sample)
    if _text_format(text, findings) is Format.JSONL:
        return read_json_lines(text, findings, progress)
    return read_delimited(text, findings, progress, is_cut=is_cut)


def read_pieces(path: Path, findings: Findings, size: int) -> Iterator[TextTable]:
    """The rows of `read_table`, about `size` bytes at a time. Only a workbook's size is limited."""
    _check_is_file(path)
    match _binary_format(path, findings):
        case Format.XLSX:
            return iter([read_table(path, findings)])
        case Format.PARQUET:
            return parquet_pieces(path, findings, size)
    start, _ = read_text(path, findings, sample=True)
    texts = text_pieces(path, findings.options.encoding, size)
    if _text_format(start, findings) is Format.JSONL:
        return json_lines_pieces(texts, findings)
    return delimited_pieces(texts, findings)


def _check_is_file(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError("This is a folder, a pipe or a device. Name a file.")


def _binary_format(path: Path, findings: Findings) -> Format | None:
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            "The file is an old Excel workbook (XLS), or one with a password. "
            "Save it as XLSX with no password, or as CSV."
        )
    if start.startswith(b"PK\x03\x04"):
        findings.format = Format.XLSX
        findings.settle(separator="", quote="", encoding="")
        return findings.format
    findings.settle(sheet="")
    # A header may start with these four letters too, but not with a control character after them.
    if re.match(rb"PAR[1E][\0-\x08\x0e-\x1f]", start):
        findings.format = Format.PARQUET
        findings.settle(separator="", quote="", encoding="", header_row=None)
        return findings.format
    return None


def _text_format(text: bytes, findings: Findings) -> Format:
    if _JSON_LINES.match(text) and not _JSON_DOCUMENT.match(text):
        findings.format = Format.JSONL
        findings.settle(separator="", quote="", header_row=None)
    elif _JSON_DOCUMENT.match(text):
        raise InputError(
            "The file is one JSON document. Save it as JSON Lines, with one object on each line "
            "and no brackets around them, or as CSV."
        )
    elif _DOCUMENT.match(text):
        raise InputError(
            "The file is not a table: it looks like a document or a web page. "
            "Save the data as CSV or XLSX."
        )
    return findings.format
