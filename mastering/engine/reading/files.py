"""Tells a file's format from its bytes, and hands it to that format's reader."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TypeAlias

import pyarrow as pa

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.reading import limits
from mastering.engine.reading.archives import ODS_PART, XLSX_PART, ZIP_START, one_file, opened_zip
from mastering.engine.reading.delimited import delimited_pieces, read_delimited
from mastering.engine.reading.findings import WORKBOOKS, Findings, Format
from mastering.engine.reading.json_lines import json_lines_pieces, read_json_array, read_json_lines
from mastering.engine.reading.parquet import parquet_pieces, read_arrow, read_parquet
from mastering.engine.reading.table import STAGE, TextTable
from mastering.engine.reading.text import check_line_lengths, read_text, text_pieces

Origin: TypeAlias = Path | pa.Table
"""Rows come from a file, or from a table that a Python program holds."""

_XLS_START = b"\xd0\xcf\x11\xe0"
_JSON_ARRAY = re.compile(rb"\s*+\[\s*+(\{|\]\s*$)")
_JSON_DOCUMENT = re.compile(rb"\s*(\[\s*\[|[{\[][ \t]*\n)")
_JSON_LINES = re.compile(rb'(\s*+(//|#|```).*\n){0,20}\s*+\{\s*["}]')
_DOCUMENT = re.compile(rb"\s*(<[?!]|<(html|table)\b|%PDF|\{\\rtf)", re.IGNORECASE)


def source_name(file_name: str) -> str:
    """Both `people.csv` and `people.csv.gz` are the source `people`."""
    path = PurePath(file_name)
    stem = PurePath(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    return " ".join(stem.splitlines())


def read_table(origin: Origin, findings: Findings, progress: Progress = unwatched) -> TextTable:
    """Reads a file or a table, and clears the options that its format has no use for."""
    progress(STAGE, 0)
    if isinstance(origin, pa.Table):
        return read_arrow(origin, findings)
    with one_file(origin) as path:
        return _read_file(path, findings, progress)


def read_pieces(path: Path, findings: Findings, size: int) -> Iterator[TextTable]:
    """Gives the rows of `read_table`, about `size` bytes at a time where the format allows."""
    with one_file(path) as file:
        yield from _file_pieces(file, findings, size)


def _read_file(path: Path, findings: Findings, progress: Progress) -> TextTable:
    limits.check_file_size(path.stat().st_size)
    if (format := _binary_format(path, findings)) in WORKBOOKS:
        from mastering.engine.reading.workbook import read_workbook  # late, for a quick start

        return read_workbook(path, findings, progress)
    if format is Format.PARQUET:
        return read_parquet(path, findings, progress)
    text, is_cut = read_text(path, findings, sample=findings.is_sample)
    if (format := _text_format(text, findings)) is Format.JSON:
        return read_json_array(text, findings, progress, is_cut=is_cut)
    if is_cut:
        text = text[: text.rfind(b"\n") + 1] or text
    check_line_lengths(text)
    if format is Format.JSONL:
        return read_json_lines(text, findings, progress)
    return read_delimited(text, findings, progress, is_cut=is_cut)


def _file_pieces(path: Path, findings: Findings, size: int) -> Iterator[TextTable]:
    format = _binary_format(path, findings) or _text_format(
        read_text(path, findings, sample=True)[0], findings
    )
    match format:
        case Format.PARQUET:
            return parquet_pieces(path, findings, size)
        case Format.JSONL:
            return json_lines_pieces(text_pieces(path, findings.options.encoding, size), findings)
        case Format.CSV:
            return delimited_pieces(text_pieces(path, findings.options.encoding, size), findings)
    return iter([_read_file(path, findings, unwatched)])


def _workbook_format(path: Path) -> Format:
    with opened_zip(path) as archive:
        parts = archive.namelist()
    if XLSX_PART not in parts and ODS_PART not in parts:
        raise InputError("The file is a document, not a table. Save the data as XLSX or CSV.")
    return Format.XLSX if XLSX_PART in parts else Format.ODS


def _binary_format(path: Path, findings: Findings) -> Format | None:
    findings.file_bytes = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith((ZIP_START, _XLS_START)):
        findings.format = _workbook_format(path) if start.startswith(ZIP_START) else Format.XLS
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
    if _JSON_ARRAY.match(text):
        findings.format = Format.JSON
        findings.settle(separator="", quote="", header_row=None)
    elif _JSON_LINES.match(text) and not _JSON_DOCUMENT.match(text):
        findings.format = Format.JSONL
        findings.settle(separator="", quote="", header_row=None)
    elif _JSON_DOCUMENT.match(text):
        raise InputError(
            "The file is one JSON document, and not an array of objects. Save it as such an "
            "array, as JSON Lines or as CSV."
        )
    elif _DOCUMENT.match(text):
        raise InputError(
            "The file is not a table: it looks like a document or a web page. "
            "Save the data as CSV or XLSX."
        )
    return findings.format
