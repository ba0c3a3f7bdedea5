"""Writes CSV, a piece at a time."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import pyarrow as pa

Row = Sequence[str | None]

_BATCH_ROWS = 10_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def rows_of(batches: Iterable[pa.RecordBatch]) -> Iterator[Row]:
    for batch in batches:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def csv_pieces(header: Row, rows: Iterable[Row], *, for_spreadsheet: bool = False) -> Iterator[str]:
    """Exact by default. For a spreadsheet, text that would run as a formula gets an apostrophe."""
    lines: Iterator[Row] = chain([header], rows)
    if for_spreadsheet:
        yield "\N{ZERO WIDTH NO-BREAK SPACE}"  # without it Excel does not read UTF-8
        lines = ([_defused(cell) for cell in line] for line in lines)
    while batch := list(islice(lines, _BATCH_ROWS)):
        piece = io.StringIO()
        csv.writer(piece, lineterminator="\n").writerows(batch)
        yield piece.getvalue()


def _defused(cell: str | None) -> str | None:
    return f"'{cell}" if cell and cell.startswith(_FORMULA_STARTS) else cell
