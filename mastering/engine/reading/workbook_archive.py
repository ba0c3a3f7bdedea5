"""Looks inside a workbook's zip archive, since calamine loads a whole sheet whatever its size."""

import io
import re
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

from mastering.engine.core.errors import InputError
from mastering.engine.reading import cell_xml, limits
from mastering.engine.reading.archives import ODS_PART, ZIP_START, opened_zip

DAMAGED = (
    "The workbook cannot be read: it is damaged, cut short or has a password. "
    "Save it as XLSX with no password, or as CSV."
)

_STYLES = "xl/styles.xml"
_BLOCK_BYTES = 2**22
_SHEET_START = re.compile(rb"<(\w{1,20}:|)sheetData>")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})(\d{1,10})"[^<>]*+(?<!/)><(?!/)')


def checked_workbook(path: Path, *, sample: bool) -> BinaryIO:
    """Gives a copy for calamine to read. In a sample, long XLSX sheets have only their top."""
    file = path.open("rb")
    if not file.peek().startswith(ZIP_START):
        return file
    content = io.BytesIO()
    with file, opened_zip(path) as archive, ZipFile(content, "w") as copy:
        has_styles = _STYLES in archive.namelist()
        padded = cell_xml.padded_styles(archive.read(_STYLES)) if has_styles else {}
        for name in dict.fromkeys(filter(None, archive.namelist())):
            data = _part(archive, name, sample=sample)
            if name == ODS_PART:
                data = cell_xml.ods_with_zeros(data)
            elif _SHEET_START.search(data, 0, _BLOCK_BYTES):
                _check_extent(data)
                data = cell_xml.with_unsaved_results_marked(cell_xml.with_zeros(data, padded))
            copy.writestr(name, data)
    content.seek(0)
    return content


def _part(archive: ZipFile, name: str, *, sample: bool) -> bytes:
    with archive.open(name) as member:
        data = member.read(limits.SAMPLE_BYTES)
        start = _SHEET_START.search(data)
        is_long = sample and len(data) == limits.SAMPLE_BYTES
        if is_long and start and (end := data.rfind(b"</%srow>" % start[1])) > 0:
            return data[:end] + b"</_row></_sheetData></_worksheet>".replace(b"_", start[1])
        return data + member.read()


def _check_extent(sheet: bytes) -> None:
    """Refuses a sheet with a stray value in a far corner, up to which calamine would allocate."""
    rows = columns = 0
    for start in range(0, len(sheet), _BLOCK_BYTES):
        # The overlap holds a cell that was cut in two.
        if cells := _FILLED_CELL.findall(sheet, start, start + _BLOCK_BYTES + 200):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet reaches row {rows:,} and column {columns:,}, and the limit is "
            f"{limits.MAX_SHEET_CELLS:,} cells. Delete stray values, or save the data as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
