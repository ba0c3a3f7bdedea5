"""A large table that a later run can change a little without writing it again.

The later run links the same base file, and adds two small ones: a patch, with the rows that the
base lacks, and each row's place in the base and the patch together. No file ever changes.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.core.arrays import Ints, distinct, narrowed
from mastering.engine.core.threads import in_threads
from mastering.projects.runs import query_table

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
        return self.base.with_stem(f"{self.base.stem}-places")

    @property
    def is_patched(self) -> bool:
        """Then the base may also hold rows that are gone."""
        return self._patch.exists()

    @property
    def paths(self) -> list[Path]:
        return [self.base, self._patch, self._places] if self.is_patched else [self.base]

    @property
    def columns(self) -> list[str]:
        return [name for name in pq.read_schema(self.base).names if name != _PLACE]

    def write(self, table: pa.Table) -> None:
        self._write(table, self.base, 0)

    def write_after(
        self, earlier: "Layers", origin_of: Ints, fresh: pa.Table, *, may_link: bool = True
    ) -> None:
        """Each row is the one of `earlier` in `origin_of`, or for -1 the next of `fresh`."""
        size, is_fresh = pq.read_metadata(earlier.base).num_rows, origin_of < 0
        places = np.append(earlier._place_of(), -1)[origin_of]
        is_moving = places >= size
        patch = fresh
        if is_moving.any():
            moving = self._rows(earlier._patch, fresh.column_names, places[is_moving] - size)
            patch = pa.concat_tables([moving, fresh.cast(moving.schema)])
        places[is_moving] = size + np.arange(len(patch) - len(fresh))
        places[is_fresh] = size + np.arange(len(patch) - len(fresh), len(patch))
        in_vain = size + len(patch) - len(places)
        if not may_link or max(len(patch), in_vain) > _MOST_PATCHED * len(places):
            base = pq.ParquetFile(earlier.base).read(fresh.column_names)
            self.write(pa.concat_tables([base, patch.cast(base.schema)]).take(places))
            return
        os.link(earlier.base, self.base)
        self._write(patch, self._patch, size)
        write_plainly(pa.table({_PLACE: narrowed(places)}), self._places)

    def drop_patch(self) -> None:
        """For one who is about to replace the base."""
        self._places.unlink(missing_ok=True)
        self._patch.unlink(missing_ok=True)

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> list[pa.Array]:
        """All rows, or some, which must be in order."""
        if rows is not None:
            table = self._some(columns, rows)
            return [table[name].combine_chunks() for name in columns]
        files, places = self.paths[:2], self._place_of() if self.is_patched else None

        def column(name: str) -> pa.Array:
            parts = [pq.ParquetFile(x).read([name], use_threads=False)[name] for x in files]
            chunks = [each for part in parts for each in part.chunks]
            whole = pa.chunked_array(chunks, parts[0].type).combine_chunks()
            return whole if places is None else whole.take(places)

        return list(in_threads(column, columns))

    def rows_where(self, condition: str, parameters: Sequence[object]) -> pa.Table:
        """In one column, `row`. The condition is SQL of our own."""
        if not self.is_patched:
            sql = f"SELECT {_PLACE} AS row FROM base WHERE {condition}"
            return query_table(sql, parameters, base=self.base)
        sql = f"SELECT {_PLACE} FROM (FROM base UNION ALL FROM patch) WHERE {condition}"
        found = query_table(sql, parameters, base=self.base, patch=self._patch)[_PLACE].to_numpy()
        return pa.table({"row": np.flatnonzero(np.isin(self._place_of(), found, kind="table"))})

    def _place_of(self) -> Ints:
        if not self.is_patched:
            return np.arange(pq.read_metadata(self.base).num_rows)
        return np.asarray(pq.ParquetFile(self._places).read()[_PLACE])

    def _some(self, columns: Sequence[str], rows: Ints) -> pa.Table:
        if not self.is_patched:
            return self._rows(self.base, columns, rows)
        size, places = pq.read_metadata(self.base).num_rows, self._place_of()[rows]
        is_late = places >= size
        early = self._rows(self.base, columns, places[~is_late])
        late = self._rows(self._patch, columns, places[is_late] - size).cast(early.schema)
        order = np.argsort(np.argsort(is_late, kind="stable"))
        return pa.concat_tables([early, late]).take(order)

    def _rows(self, path: Path, columns: Sequence[str], places: Ints) -> pa.Table:
        group_of, within = np.divmod(places, self.rows_a_group)
        groups = distinct(group_of)
        table = pq.ParquetFile(path).read_row_groups(groups.tolist(), columns)
        return table.take(np.searchsorted(groups, group_of) * self.rows_a_group + within)

    def _write(self, table: pa.Table, path: Path, first: int) -> None:
        numbered = table.append_column(_PLACE, pa.array(np.arange(first, first + len(table))))
        pq.write_table(numbered, path, self.rows_a_group)


def write_plainly(table: pa.Table, path: Path, rows_a_group: int | None = None) -> None:
    """For values that seldom repeat, where a dictionary would only take time."""
    pq.write_table(table, path, rows_a_group, use_dictionary=False)
