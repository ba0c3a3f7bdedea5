"""Reads one sheet of an XLSX, XLS or ODS workbook into text columns."""

from collections.abc import Iterator
from functools import partial
from itertools import dropwhile, islice, takewhile, tee
from pathlib import Path

from mastering.engine.core.errors import EmptyFileError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.reading import limits
from mastering.engine.reading.capped import decoded
from mastering.engine.reading.cell_xml import UNSAVED_RESULT
from mastering.engine.reading.findings import Findings, Format, listed
from mastering.engine.reading.header import (
    SAMPLED_ROWS,
    filled,
    header_position,
    no_such_header,
    note_header,
)
from mastering.engine.reading.options import NO_HEADER
from mastering.engine.reading.sheets import Sheet, decode_sheet, listed_sheets
from mastering.engine.reading.table import STAGE, Row, TextTable, table_of_rows
from mastering.engine.reading.values import spelled


def read_workbook(path: Path, findings: Findings, progress: Progress) -> TextTable:
    options, unsaved = findings.options, list[int]()
    most_rows = (options.header_row or 1) + limits.SAMPLE_ROWS if findings.is_sample else None
    decoder = partial(decode_sheet, named=options.sheet, most_rows=most_rows)
    with decoded(decoder, path, findings.cap) as items:
        findings.sheets = next(items)
        sheet: Sheet = next(items)
        _note_sheet(sheet, findings)
        titles, rows = _header_and_body(_rows(items, unsaved), sheet.width, findings)
        table = table_of_rows(
            titles, rows, findings, lambda row: progress(STAGE, row / sheet.last_row)
        )
    if unsaved:
        findings.notes.append(
            f"A formula in {listed('row', unsaved)} has no saved result, and was read as missing. "
            "Open the workbook in a spreadsheet program and save it, to have it worked out."
        )
    return table


def _note_sheet(sheet: Sheet, findings: Findings) -> None:
    findings.settle(sheet=sheet.name)
    if sheet.others:
        findings.notes.append(
            f"Read the sheet {quoted(sheet.name)}, and not {listed_sheets(sheet.others)}. "
            "To read another, name the sheet."
        )
    if findings.format is Format.XLS:
        findings.notes.append(
            "In an XLS workbook, leading zeros that only a number's format shows are not read. "
            "If it has such codes, save it as XLSX."
        )


def _rows(rows: Iterator[list[object]], unsaved: list[int]) -> Iterator[Row]:
    """Adds to `unsaved` the number of each row in which a formula has no result."""
    for number, values in enumerate(rows, 1):
        cells = [value if type(value) is str else _as_shown(value) for value in values]
        if UNSAVED_RESULT in cells:
            unsaved.append(number)
            cells = ["" if cell == UNSAVED_RESULT else cell for cell in cells]
        yield number, cells


def _as_shown(value: object) -> str:
    # A spreadsheet shows 15 digits, which hides the noise of sums such as 0.1 + 0.2.
    is_fraction = isinstance(value, float) and not value.is_integer()
    return spelled(float(f"{value:.15g}") if is_fraction else value)


def _header_and_body(
    rows: Iterator[Row], width: int, findings: Findings
) -> tuple[list[str], Iterator[Row]]:
    rows, shown, searched = tee(rows, 3)
    findings.show(" | ".join(cells).rstrip(" |") for _, cells in shown)
    named_row = findings.options.header_row
    if named_row == NO_HEADER:
        return [""] * width, rows
    in_use = (row for row in searched if filled(row[1]))
    if named_row:
        top = list(takewhile(lambda row: row[0] <= named_row, in_use))
        if not top or top[-1][0] != named_row:
            raise no_such_header(named_row, findings)
        at = len(top) - 1
    elif top := list(islice(in_use, SAMPLED_ROWS)):
        at = header_position(top)
    else:
        raise EmptyFileError("The file is empty.")
    line, titles = top[at]
    note_header(top[at:], top[:at], findings)
    return titles, dropwhile(lambda row: row[0] <= line, rows)
