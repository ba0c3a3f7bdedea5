"""Decodes one sheet of a workbook. It runs under a cap, in a process that should start quickly."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from mastering.engine.core.errors import EmptyFileError, InputError, quoted
from mastering.engine.reading import limits
from mastering.engine.reading.options import OptionError
from mastering.engine.reading.workbook_archive import DAMAGED, checked_workbook


class Sheet(NamedTuple):
    name: str
    width: int
    last_row: int
    others: list[str]
    """These other sheets hold something. None is listed if this one was asked for."""


def decode_sheet(path: Path, *, named: str, most_rows: int | None) -> Iterator[object]:
    """Gives the names of all sheets, then the chosen `Sheet`, then each of its rows."""
    content = checked_workbook(path, sample=most_rows is not None)
    try:
        with content, CalamineWorkbook.from_filelike(content) as workbook:
            yield workbook.sheet_names
            sheet, others = _chosen_sheet(workbook, named)
    except CalamineError as error:
        raise InputError(DAMAGED) from error
    limits.check_column_count(sheet.width)
    yield Sheet(sheet.name, sheet.width, (sheet.end or (0, 0))[0] + 1, others)
    rows = 0
    try:
        for row in islice(sheet.iter_rows(), most_rows):
            rows += 1
            yield row
    except (OverflowError, ValueError) as error:
        raise InputError(
            f"Row {rows + 1:,} has a number too large for its date or time format. "
            "Format the cell as a number or as text."
        ) from error


def listed_sheets(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:12])) + ", and more" * (len(names) > 12)


def _chosen_sheet(workbook: CalamineWorkbook, named: str) -> tuple[CalamineSheet, list[str]]:
    if named:
        names = [name for name in workbook.sheet_names if _same(name, named)]
        if not names:
            known = listed_sheets(workbook.sheet_names)
            raise OptionError(
                f"There is no sheet {quoted(named)}. The sheets are {known}.", "sheet"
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
    return sheet, [each.name for each in in_use]


def _same(name: str, other: str) -> bool:
    return name.strip().casefold() == other.strip().casefold()
