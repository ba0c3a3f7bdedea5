"""Writes large tables to files a piece at a time, and reads them a few rows at a time.

A file is Parquet; or an Arrow stream of encoded values, which costs next to nothing to read.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.core.arrays import Ints, by_place
from mastering.engine.core.encoding import decoded, encoded
from mastering.engine.core.threads import in_threads


class TableWriter:
    """Writes a table in pieces. It needs at least one, which may be empty."""

    def __init__(
        self, path: Path, rows_a_group: int, *, plainly: bool = False, numbered_as: str = ""
    ) -> None:
        """`plainly` is for what a refresh writes whole: its numbers rise, and few values repeat."""
        self._path, self._rows_a_group = path, rows_a_group
        self._plainly, self._numbered_as = plainly, numbered_as
        self._file: Any = None
        self._waiting: list[pa.Table] = []
        self.next_number = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._file:
            with self._file:
                if self._waiting and not error:
                    self._file.write_table(*self._waiting)

    def add(self, piece: pa.Table) -> None:
        first, self.next_number = self.next_number, self.next_number + len(piece)
        if is_arrow(self._path):
            self._add_encoded(piece)
            return
        if self._numbered_as:
            piece = piece.append_column(self._numbered_as, [np.arange(first, self.next_number)])
        self._file = self._file or self._parquet_file(piece.schema)
        # A row's group must follow from its number, so the last rows wait for the next piece.
        rows = pa.concat_tables([*self._waiting, piece.cast(self._file.schema)])
        whole = len(rows) - len(rows) % self._rows_a_group
        if whole:
            self._file.write_table(rows[:whole], self._rows_a_group)
        self._waiting = [rows[whole:]] if whole < len(rows) else []

    def _add_encoded(self, piece: pa.Table) -> None:
        columns = in_threads(lambda each: encoded(each.combine_chunks()), piece.columns)
        batch = pa.record_batch([*columns], piece.column_names)
        self._file = self._file or pa.ipc.new_stream(str(self._path), batch.schema)
        self._file.write_batch(batch)

    def _parquet_file(self, schema: pa.Schema) -> pq.ParquetWriter:
        if not self._plainly:
            # Most texts differ, so a dictionary of them only takes time.
            numbers = [x.name for x in schema if pa.types.is_primitive(x.type)]
            return pq.ParquetWriter(self._path, schema, use_dictionary=numbers)
        whole_numbers = [each.name for each in schema if pa.types.is_integer(each.type)]
        encodings = dict.fromkeys(whole_numbers, "DELTA_BINARY_PACKED")
        return pq.ParquetWriter(
            self._path, schema, use_dictionary=False, compression="none", column_encoding=encodings
        )


def write_plainly(pieces: Iterable[pa.Table], path: Path, rows_a_group: int = 2**20) -> None:
    with TableWriter(path, rows_a_group, plainly=True) as writer:
        for piece in pieces:
            writer.add(piece)


def is_arrow(path: Path) -> bool:
    return path.suffix == ".arrow"


def column_names(path: Path) -> list[str]:
    if not is_arrow(path):
        return list(pq.read_schema(path).names)
    with pa.memory_map(str(path)) as file:
        return list(pa.ipc.open_stream(file).schema.names)


def size_of(path: Path) -> int:
    return sum(map(len, _mapped(path))) if is_arrow(path) else int(pq.read_metadata(path).num_rows)


def encoded_pieces(path: Path, column: str) -> list[pa.ListArray]:
    """Gives a column's batches, which point into the Arrow file."""
    return [batch[column] for batch in _mapped(path)]


def rows_at(path: Path, rows_a_group: int, columns: Sequence[str], places: Ints) -> pa.Table:
    """Reads the rows at some places, holding one group or batch at a time."""
    if is_arrow(path):
        batches = _mapped(path)
        starts = np.cumsum([0, *map(len, batches)])

        def from_batch(number: int, at: Ints) -> pa.Table:
            return pa.table({name: decoded(batches[number][name].take(at)) for name in columns})

        return _gathered(starts, places, from_batch)
    file = pq.ParquetFile(path)
    if not len(places):
        return file.read_row_groups([], columns)
    starts = np.arange(file.num_row_groups + 1) * rows_a_group
    return _gathered(starts, places, lambda n, at: file.read_row_group(n, columns).take(at))


def _gathered(starts: Ints, places: Ints, read: Callable[[int, Ints], pa.Table]) -> pa.Table:
    pieces = [*by_place(np.searchsorted(starts, places, "right") - 1)] or [(0, places)]
    found = pa.concat_tables(read(number, places[at] - starts[number]) for number, at in pieces)
    order = np.concatenate([at for _, at in pieces])
    return found if (np.diff(order) > 0).all() else found.take(np.argsort(order))


def _mapped(path: Path) -> list[pa.RecordBatch]:
    with pa.memory_map(str(path)) as file:
        return list(pa.ipc.open_stream(file))
