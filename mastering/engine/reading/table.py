"""Defines the table that every format is read into: named columns of trimmed text or null."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import column_called, visible
from mastering.engine.reading import limits
from mastering.engine.reading.findings import Findings, Format
from mastering.engine.reading.options import OptionError

STAGE = "Reading the file"
BATCH_ROWS = 10_000

Row = tuple[int, list[str]]
"""A row has the line on which it starts, and its cells."""


@dataclass(frozen=True)
class TextTable:
    values: pa.Table
    header: list[str]
    """Lists the columns' names as the file has them, with those that `values` leaves out."""
    lines: Ints
    """Each row starts on this line."""

    def column_called(self, name: str) -> str:
        return column_called(name, self.values.column_names)


def table_of_rows(
    titles: Sequence[str],
    rows: Iterator[Row],
    findings: Findings,
    reached: Callable[[int], None],
) -> TextTable:
    """Makes a table, and fills up short rows. `titles` may grow while the rows are being read."""
    batches: list[pa.Table] = []
    starts: list[Ints] = [np.empty(0, np.int64)]
    size = 0
    if findings.is_sample:
        rows = islice(rows, limits.SAMPLE_ROWS)
    while batch := list(islice(rows, BATCH_ROWS)):
        width = len(titles)
        cells = (row if len(row) == width else (row + [""] * width)[:width] for _, row in batch)
        columns = [pa.array(column, pa.string()) for column in zip(*cells, strict=True)]
        batches.append(pa.table(columns, names=[str(n) for n in range(width)]))
        starts.append(np.array([line for line, _ in batch]))
        size += batches[-1].nbytes
        limits.check_table_size(size)
        findings.cap.check_content(size)
        reached(batch[-1][0])
    empty = pa.table({str(n): pa.array([], pa.string()) for n in range(len(titles))})
    columns = pa.concat_tables([empty, *batches], promote_options="default").columns
    batches.clear()
    return table_of_columns(titles, columns, np.concatenate(starts), findings)


def table_of_columns(
    titles: Sequence[str],
    columns: list[pa.ChunkedArray],
    lines: Ints,
    findings: Findings,
    *,
    keep_empty: bool = False,
) -> TextTable:
    """Changes `columns` in place, so that only one column is ever held twice."""
    header = column_names(titles)
    for at, name in enumerate(header):
        columns[at] = pc.utf8_trim_whitespace(columns[at])
        lengths = pc.min_max(pc.binary_length(columns[at])).as_py()
        if lengths["min"] == 0:
            columns[at] = pc.if_else(pc.equal(columns[at], ""), None, columns[at])
        for fault, is_faulty in _faults(columns[at], lengths["max"] or 0, findings.format):
            if (row := pc.index(is_faulty, True).as_py()) >= 0:
                where = f"{findings.unit.capitalize()} {lines[row]:,}"
                raise InputError(f"{where} has {fault}, in the column {quoted(name)}.")

    kept = {}
    for title, name, column in zip(map(visible, titles), header, columns, strict=True):
        if title or column.null_count < len(column):
            kept[name] = column
            note = f"A second {quoted(title)} is called {quoted(name, 90)}."
            if title and name != title and note not in findings.notes:
                findings.notes.append(note)
    values = pa.table(kept)
    if kept and not keep_empty and all(column.null_count for column in kept.values()):
        is_filled = reduce(pc.or_, map(pc.is_valid, kept.values())).to_numpy()
        if empty := int((~is_filled).sum()):
            findings.skip_empty(empty)
            return TextTable(values.filter(is_filled), header, lines[is_filled])
    return TextTable(values, header, lines)


def column_names(titles: Sequence[str]) -> list[str]:
    """Gives each column a name of its own, whatever the letter case."""
    limits.check_column_count(len(titles))
    names: dict[str, str] = {}
    for number, title in enumerate(titles, 1):
        if len(title) > limits.MAX_HEADER_CHARACTERS:
            raise OptionError(
                f"The name of column {number} has more than {limits.MAX_HEADER_CHARACTERS} "
                "characters. Check the separator and the header row.",
                "separator",
                "header_row",
            )
        if "\0" in title:
            raise InputError(f"The name of column {number} has a NUL character.")
        name = visible(title) or f"column {number}"
        while name.casefold() in names:
            name = f"{name} (column {number})"
        names[name.casefold()] = name
    return list(names.values())


def _faults(
    column: pa.ChunkedArray, most_bytes: int, format: Format
) -> Iterable[tuple[str, pa.ChunkedArray]]:
    if most_bytes > limits.MAX_CELL_CHARACTERS:
        is_long = pc.greater(pc.utf8_length(column), limits.MAX_CELL_CHARACTERS)
        yield f"a value of more than {limits.MAX_CELL_CHARACTERS:,} characters", is_long
    if format is not Format.CSV:  # which cannot escape a NUL, so its bytes have told already
        yield "a NUL character, which cannot be stored", pc.match_substring(column, "\0")
