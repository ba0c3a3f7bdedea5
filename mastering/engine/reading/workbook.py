"""Reads one sheet of an XLSX workbook into text columns."""

from collections.abc import Iterator
from itertools import dropwhile, islice, takewhile
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from mastering.engine.core.errors import EmptyFileError, InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.reading import limits
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.header import (
    SAMPLED_ROWS,
    filled,
    header_position,
    no_such_header,
    note_header,
)
from mastering.engine.reading.options import NO_HEADER, OptionError
from mastering.engine.reading.table import STAGE, Row, TextTable, table_of_rows
from mastering.engine.reading.values import spelled
from mastering.engine.reading.workbook_archive import DAMAGED, checked_archive


def read_workbook(path: Path, findings: Findings, progress: Progress, *, sample: bool) -> TextTable:
    try:
        with CalamineWorkbook.from_filelike(checked_archive(path, sample=sample)) as workbook:
            sheet = _chosen_sheet(workbook, findings)
    except CalamineError as error:
        raise InputError(DAMAGED) from error
    limits.check_column_count(sheet.width)
    findings.show(" | ".join(cells).rstrip(" |") for _, cells in _rows(sheet))
    titles, first_row = _header(sheet, findings)
    rows = dropwhile(lambda row: row[0] < first_row, _rows(sheet))
    last_row = (sheet.end or (0, 0))[0] + 1
    return table_of_rows(
        titles,
        islice(rows, limits.SAMPLE_ROWS if sample else None),
        findings,
        lambda row: progress(STAGE, row / last_row),
    )


def _chosen_sheet(workbook: CalamineWorkbook, findings: Findings) -> CalamineSheet:
    findings.sheets = workbook.sheet_names
    if named := findings.options.sheet:
        names = [name for name in findings.sheets if _same(name, named)]
        if not names:
            raise OptionError(
                f"There is no sheet {quoted(named)}. The sheets are {_listed(findings.sheets)}.",
                "sheet",
            )
    else:
        shown_first = sorted(
            workbook.sheets_metadata, key=lambda each: each.visible != SheetVisibleEnum.Visible
        )
        names = [each.name for each in shown_first]
    in_use = (sheet for sheet in map(workbook.get_sheet_by_name, names) if sheet.height)
    sheet = next(in_use, None)
    if sheet is None:
        raise EmptyFileError(
            f"The sheet {quoted(named)} is empty." if named else "The file is empty."
        )
    if others := [each.name for each in in_use]:
        findings.notes.append(
            f"Read the sheet {quoted(sheet.name)}, and not {_listed(others)}. "
            "To read another, name the sheet."
        )
    findings.settle(sheet=sheet.name)
    return sheet


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.strip().casefold()


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:12])) + ", and more" * (len(names) > 12)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """Reads from the sheet's first row, and from the first column that is in use."""
    number = 0
    try:
        for number, values in enumerate(sheet.iter_rows(), 1):
            yield number, [value if type(value) is str else _as_shown(value) for value in values]
    except (OverflowError, ValueError) as error:
        raise InputError(
            f"Row {number + 1:,} has a number too large for its date or time format. "
            "Format the cell as a number or as text."
        ) from error


def _as_shown(value: object) -> str:
    # A spreadsheet shows 15 digits, which hides the noise of sums such as 0.1 + 0.2.
    is_fraction = isinstance(value, float) and not value.is_integer()
    return spelled(float(f"{value:.15g}") if is_fraction else value)


def _header(sheet: CalamineSheet, findings: Findings) -> tuple[list[str], int]:
    """The titles, and the number of the first row under them."""
    named_row = findings.options.header_row
    if named_row == NO_HEADER:
        return [""] * sheet.width, 1
    in_use = (row for row in _rows(sheet) if filled(row[1]))
    if named_row:
        rows = list(takewhile(lambda row: row[0] <= named_row, in_use))
        if not rows or rows[-1][0] != named_row:
            raise no_such_header(named_row, findings)
        at = len(rows) - 1
    elif rows := list(islice(in_use, SAMPLED_ROWS)):
        at = header_position(rows)
    else:
        raise EmptyFileError("The file is empty.")
    note_header(rows[at], rows[:at], findings)
    return rows[at][1], rows[at][0] + 1
