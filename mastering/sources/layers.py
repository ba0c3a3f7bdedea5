"""Stores a large table that a later run can change a little without writing it again.

The later run links the same base file, and adds two small ones: a patch, with the rows that the
base lacks, and each row's place in the base and the patch together. No file ever changes.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.core.arrays import Ints
from mastering.engine.core.encoding import appended, decoded
from mastering.engine.core.threads import in_threads
from mastering.projects.sql import query_table
from mastering.sources.table_files import (
    TableWriter,
    column_names,
    encoded_pieces,
    is_arrow,
    rows_at,
    size_of,
    write_plainly,
)

_MOST_PATCHED = 0.2
"""Once a patch, or what the base holds in vain, passes this share of the rows, the base is new."""
_PLACE = "place"


@dataclass(frozen=True)
class Layers:
    base: Path
    rows_a_group: int

    @property
    def _patch(self) -> Path:
        return self.base.with_stem(f"{self.base.stem}-patch")

    @property
    def _places(self) -> Path:
        return self.base.with_name(f"{self.base.stem}-places.parquet")

    @property
    def is_patched(self) -> bool:
        """Tells whether there is a patch, so that the base may also hold rows that are gone."""
        return self._patch.exists()

    @property
    def paths(self) -> list[Path]:
        return [self.base, self._patch, self._places] if self.is_patched else [self.base]

    @property
    def columns(self) -> list[str]:
        return [name for name in column_names(self.base) if name != _PLACE]

    def writer(self) -> TableWriter:
        return self._writer(self.base)

    def write(self, table: pa.Table) -> None:
        with self.writer() as writer:
            writer.add(table)

    def write_after(
        self, earlier: "Layers", origin_of: Ints, fresh: pa.Table, *, may_link: bool = True
    ) -> None:
        """Writes a later table.

        Each row is the one of `earlier` in `origin_of`, or for -1 the next of `fresh`.
        """
        size, places = size_of(earlier.base), origin_of.astype(np.int32)
        is_fresh, patch = places < 0, fresh
        if earlier.is_patched:
            places[~is_fresh] = earlier._place_of()[places[~is_fresh]]
            is_moving = places >= size
            moving = self._rows(earlier._patch, fresh.column_names, places[is_moving] - size)
            patch = pa.concat_tables([moving, fresh.cast(moving.schema)])
            places[is_moving] = size + np.arange(len(moving))
        places[is_fresh] = size + np.arange(len(patch) - len(fresh), len(patch))
        in_vain = size + len(patch) - len(places)
        if not may_link or max(len(patch), in_vain) > _MOST_PATCHED * len(places):
            base = self._rows(earlier.base, fresh.column_names, np.arange(size))
            self.write(pa.concat_tables([base, patch.cast(base.schema)]).take(places))
            return
        os.link(earlier.base, self.base)
        with self._writer(self._patch) as writer:
            writer.next_number = size
            writer.add(patch)
        write_plainly([pa.table({_PLACE: places})], self._places)

    def drop_patch(self) -> None:
        """Deletes the patch. The caller must then replace the base."""
        self._places.unlink(missing_ok=True)
        self._patch.unlink(missing_ok=True)

    def read(
        self, columns: Sequence[str], rows: Ints | None = None, *, briefly: bool = False
    ) -> list[pa.Array]:
        """Reads all the rows, or some, which must be in order.

        What is read `briefly` from an Arrow file stays encoded. It may point into the file, and so
        keep it on the disk once it is deleted.
        """
        if rows is not None:
            table = self._some(columns, rows)
            return [table[name].combine_chunks() for name in columns]
        files, places = self.paths[:2], self._place_of() if self.is_patched else None

        def column(name: str) -> pa.Array:
            if is_arrow(self.base):
                whole = reduce(appended, (x for path in files for x in encoded_pieces(path, name)))
                whole = whole if places is None else whole.take(places)
                return whole if briefly else decoded(whole)
            parts = [pq.ParquetFile(path).read([name], use_threads=False) for path in files]
            whole = pa.concat_tables(parts)[name].combine_chunks()
            return whole if places is None else whole.take(places)

        return list(in_threads(column, columns))

    def encoded_pieces(self, column: str) -> list[pa.ListArray]:
        """Gives a column of an Arrow file in the pieces that it was written in, if it can."""
        if self.is_patched:
            return self.read([column], briefly=True)
        return encoded_pieces(self.base, column)

    def rows_where(self, condition: str, parameters: Sequence[object]) -> pa.Table:
        """Searches Parquet files, and gives the column `row`. The condition is SQL of our own."""
        if not self.is_patched:
            sql = f"SELECT {_PLACE} AS row FROM base WHERE {condition}"
            return query_table(sql, parameters, base=self.base)
        sql = f"SELECT {_PLACE} FROM (FROM base UNION ALL FROM patch) WHERE {condition}"
        found = query_table(sql, parameters, base=self.base, patch=self._patch)[_PLACE].to_numpy()
        return pa.table({"row": np.flatnonzero(np.isin(self._place_of(), found, kind="table"))})

    def _place_of(self) -> Ints:
        return np.asarray(pq.ParquetFile(self._places).read()[_PLACE])

    def _some(self, columns: Sequence[str], rows: Ints) -> pa.Table:
        if not self.is_patched:
            return self._rows(self.base, columns, rows)
        size, places = size_of(self.base), self._place_of()[rows]
        is_late = places >= size
        early = self._rows(self.base, columns, places[~is_late])
        late = self._rows(self._patch, columns, places[is_late] - size).cast(early.schema)
        order = np.where(is_late, len(early) + np.cumsum(is_late), np.cumsum(~is_late)) - 1
        return pa.concat_tables([early, late]).take(order)

    def _rows(self, path: Path, columns: Sequence[str], places: Ints) -> pa.Table:
        return rows_at(path, self.rows_a_group, columns, places)

    def _writer(self, path: Path) -> TableWriter:
        return TableWriter(path, self.rows_a_group, numbered_as=_PLACE)
