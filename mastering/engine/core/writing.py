"""Writes tables of text as CSV, XLSX or Parquet, a batch at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import IO, Self

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.workbooks import Sheet, write_book
from mastering.engine.kernels.texts import hold_any

Row = Sequence[str | None]

_BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Rows:
    header: Sequence[str]
    batches: Iterable[Sequence[pa.Array]]
    """Each batch has a column of text for every name in the header."""
    count: int | None = None
    """This is the number of rows, if that is known beforehand."""

    @classmethod
    def of_table(cls, table: pa.Table) -> Self:
        batches = table.to_batches(_BATCH_ROWS)
        texts = ([column.cast(pa.string()) for column in batch.columns] for batch in batches)
        return cls(table.column_names, texts, len(table))

    @classmethod
    def of_lists(cls, header: Sequence[str], rows: Iterable[Row]) -> Self:
        """Makes rows from lists, and fills a short one with nulls."""

        def batches() -> Iterator[list[pa.Array]]:
            remaining = iter(rows)
            while batch := list(islice(remaining, _BATCH_ROWS)):
                yield [pa.array(cells[1:], pa.string()) for cells in zip_longest(header, *batch)]

        return cls(header, batches())


def csv_pieces(rows: Rows, *, for_spreadsheet: bool = False) -> Iterator[bytes]:
    """Yields the bytes of a CSV file, with every value exact by default.

    For a spreadsheet, text that would run as a formula gets an apostrophe.
    """
    if for_spreadsheet:
        yield b"\xef\xbb\xbf"  # without it Excel does not read UTF-8
    for columns in chain([[pa.array([name]) for name in rows.header]], rows.batches):
        if for_spreadsheet:
            columns = [pc.replace_substring_regex(x, r"^[=+\-@\t\r]", r"'\0") for x in columns]
        lines = pc.binary_join_element_wise(*map(_as_cells, columns), ",")
        if len(lines):
            yield _as_bytes(lines, "\n") + b"\n"


def _as_bytes(texts: pa.Array, separator: str) -> bytes:
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), separator)
    return bytes(whole[0].as_buffer())


def _as_cells(texts: pa.Array) -> pa.Array:
    """Quotes only the cells that need it. Arrow's own writer quotes all or none."""
    cells = texts.fill_null("")
    needs_quotes = pa.array(hold_any(cells, '",\r\n'))
    if not needs_quotes.true_count:
        return cells
    inner = pc.replace_substring(cells.filter(needs_quotes), '"', '""')
    return pc.replace_with_mask(
        cells, needs_quotes, pc.binary_join_element_wise('"', inner, '"', "")
    )


def write_parquet(rows: Rows, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    schema = pa.schema([(name, pa.string()) for name in rows.header])
    # Dictionaries and statistics of text double the time, for a file that is a tenth smaller.
    with pq.ParquetWriter(file, schema, use_dictionary=False, write_statistics=False) as writer:
        for columns in rows.batches:
            writer.write_batch(pa.record_batch(list(columns), schema=schema))


def write_workbook(rows: Rows, file: IO[bytes]) -> None:
    write_sheets({"Sheet1": rows}, file)


def write_sheets(sheets: Mapping[str, Rows], file: IO[bytes]) -> None:
    """Writes a workbook whose cells are all text, so none is a formula or loses a zero."""

    def sheet(title: str, rows: Rows) -> Sheet:
        batches = iter(rows.batches)
        first = next(batches, [pa.array([], pa.string())] * len(rows.header))
        return Sheet(title, rows.header, chain([first], batches), rows.count, first)

    write_book([sheet(*each) for each in sheets.items()], file)
