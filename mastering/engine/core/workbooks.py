"""Writes XLSX workbooks whose sheets have fitted widths, a frozen header and filters."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from io import BytesIO
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.errors import InputError
from mastering.engine.core.sheet_rows import NO_DATE, insert_rows

Batch = Sequence[pa.Array]
"""A batch has a column for each name in a header. Numbers and truth values keep their types."""

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_575, 16_384, 32_767
"""Excel holds no more than this. The header is one more row."""

_BATCH_ROWS = 10_000
_ROWS_FOR_WIDTHS = 1_000
_NARROWEST, _WIDEST = 8, 50
_FILTER_BUTTON = 4


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    batches: Iterable[Batch]
    size: int | None
    """This is the number of rows, if that is known beforehand."""
    sample: Batch
    """The widths of the columns are fitted to these rows."""
    is_grouped: bool = False
    """Tells whether a line is drawn wherever the first column changes."""


def write_book(
    sheets: Sequence[Sheet], file: IO[bytes], draw_cover: Callable[[Any], None] | None = None
) -> None:
    """Writes a workbook.

    `draw_cover` is given XlsxWriter's workbook, and adds a sheet that comes before the rest.
    """
    from xlsxwriter import Workbook

    for sheet in sheets:
        _check_fits(sheet.size or 0, len(sheet.header))
    frame, batches = BytesIO(), {}
    with Workbook(frame, {"in_memory": True}) as book:
        book.set_properties({"created": NO_DATE})
        if draw_cover:
            draw_cover(book)
        for sheet in sheets:
            batches[len(book.worksheets())] = _checked(sheet)
            _lay_out(book, sheet)
    insert_rows(frame, batches, file)


def over_sheets(
    title: str, tables: Iterator[pa.Table], count: int, is_grouped: bool = False
) -> Iterator[Sheet]:
    """Puts the first `count` rows on as many sheets as they need: "List", "List 2" and so on."""
    first = next(tables)
    while count and not len(first):
        first = next(tables)
    waiting = first

    def batches(rows: int) -> Iterator[Batch]:
        nonlocal waiting
        while rows:
            while not len(waiting):
                waiting = next(tables)
            size = min(rows, _BATCH_ROWS)
            taken, waiting = waiting[:size], waiting[size:]
            rows -= len(taken)
            yield [each.combine_chunks() for each in taken.columns]

    for number, start in enumerate(range(0, count or 1, SHEET_ROWS), 1):
        rows, name = min(count - start, SHEET_ROWS), title if number == 1 else f"{title} {number}"
        yield Sheet(name, first.column_names, batches(rows), rows, first.columns, is_grouped)


def _lay_out(book: Any, sheet: Sheet) -> None:
    page, last_column = book.add_worksheet(sheet.title), len(sheet.header) - 1
    last_row = SHEET_ROWS if sheet.size is None else sheet.size
    heading = book.add_format({"bold": True, "bg_color": "#EEEFF3", "bottom": 1})
    for place, name in enumerate(sheet.header):
        page.write_string(0, place, name, heading)
        width = max(len(name) + _FILTER_BUTTON, _longest(sheet.sample[place]) + 2)
        page.set_column(place, place, min(max(width, _NARROWEST), _WIDEST))
    page.freeze_panes(1, 0)
    page.autofilter(0, 0, last_row, last_column)
    page.repeat_rows(0)
    if sheet.is_grouped and last_row:
        line = {"type": "formula", "criteria": "=$A2<>$A1", "format": book.add_format({"top": 1})}
        page.conditional_format(1, 0, last_row, last_column, line)


def _longest(values: pa.Array) -> int:
    return pc.max(pc.utf8_length(values[:_ROWS_FOR_WIDTHS].cast(pa.string()))).as_py() or 0


def _checked(sheet: Sheet) -> Iterator[Batch]:
    rows = 0
    for batch in sheet.batches:
        for texts in (each for each in batch if pa.types.is_string(each.type)):
            at = pc.index(pc.greater(pc.utf8_length(texts), CELL_CHARACTERS), True).as_py()
            if at >= 0:
                raise InputError(
                    f"Row {rows + at + 1:,} has a value of more than {CELL_CHARACTERS:,} "
                    "characters, which is too long for XLSX. Take CSV or Parquet."
                )
        rows += len(batch[0])
        _check_fits(rows, len(batch))
        if len(batch[0]):
            yield batch


def _check_fits(rows: int, columns: int) -> None:
    if rows > SHEET_ROWS or columns > SHEET_COLUMNS:
        raise InputError(
            f"The export is too large for XLSX, which holds {SHEET_ROWS:,} rows and "
            f"{SHEET_COLUMNS:,} columns. Take CSV or Parquet."
        )
