"""The files that hold a run's records: as written, as cleaned, and the values left out.

A column of values is named by its attribute's place in the schema, never by a user's text.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.pairs import split_keys
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Schema
from mastering.engine.preparing.prepare import Prepared
from mastering.projects.runs import listed, query, query_table

ORIGINALS_FILE = "originals.parquet"
PREPARED_FILE = "prepared.parquet"
IGNORED_FILE = "ignored.parquet"

_ROWS_A_GROUP = 20_000  # a page reads one group
_MOST_WORDS = 8


@dataclass(frozen=True)
class RecordFiles:
    folder: Path
    schema: Schema

    @property
    def originals_path(self) -> Path:
        return self.folder / ORIGINALS_FILE

    @property
    def value_columns(self) -> dict[str, str]:
        return {each.name: f"values_{place}" for place, each in enumerate(self.schema.attributes)}

    def write(self, originals: Records, prepared: Prepared) -> None:
        values = (pc.binary_join(each, " ") for each in originals.values.values())
        words = pc.binary_join_element_wise(originals.ids, *values, " ", null_handling="replace")
        self._write(originals, ORIGINALS_FILE, text=pc.utf8_lower(words))
        self._write(prepared.records, PREPARED_FILE)
        pq.write_table(prepared.ignored, self.folder / IGNORED_FILE)

    def remove(self, refs: Iterable[RecordRef]) -> None:
        """For an erasure. Other folders that share these files keep theirs."""
        if gone := [*self.rows_of(refs).values()]:
            kept = np.delete(np.arange(len(self.names())), gone)
            originals, prepared = self.originals(kept), self.prepared(kept)
            with TemporaryDirectory(dir=self.folder) as drafts:
                replace(self, folder=Path(drafts)).write(originals, prepared)
                for name in (IGNORED_FILE, PREPARED_FILE, ORIGINALS_FILE):
                    Path(drafts, name).replace(self.folder / name)

    def link_into(self, folder: Path) -> None:
        """Give a later run its own name for the files, so that it outlives this folder."""
        for name in (ORIGINALS_FILE, PREPARED_FILE, IGNORED_FILE):
            os.link(self.folder / name, folder / name)

    def originals(self, rows: Ints | None = None) -> Records:
        """All, or those at some rows, which must be in order. They are numbered from 0 again."""
        return self._read(ORIGINALS_FILE, rows)

    def cleaned(self, rows: Ints | None = None) -> Records:
        return self._read(PREPARED_FILE, rows)

    def prepared(self, rows: Ints | None = None) -> Prepared:
        ignored = pq.ParquetFile(self.folder / IGNORED_FILE).read()
        if rows is not None:
            places = pc.index_in(ignored["row"], pa.array(rows, ignored["row"].type))
            at = ignored.column_names.index("row")
            ignored = ignored.set_column(at, "row", places).filter(places.is_valid())
        return Prepared(self.cleaned(rows), ignored)

    def names(self) -> Records:
        """Every record, with none of its values."""
        table = pq.ParquetFile(self.originals_path).read(["source_of", "id"])
        return Records(self.schema, table["source_of"].to_numpy(), table["id"].combine_chunks(), {})

    def refs_at(self, rows: Iterable[int]) -> dict[int, RecordRef]:
        return self._where(f"row IN {listed(rows)}")

    def pairs_at(self, keys: Sequence[int]) -> list[RefPair]:
        lefts, rights = (each.tolist() for each in split_keys(np.array(keys, np.int64)))
        refs = self.refs_at({*lefts, *rights})
        return [RefPair.of(refs[x], refs[y]) for x, y in zip(lefts, rights, strict=True)]

    def rows_of(self, refs: Iterable[RecordRef]) -> dict[RecordRef, int]:
        """Those that are not here are left out."""
        wanted = set(refs)
        ids = pa.table({"id": pa.array({ref.id for ref in wanted}, pa.string())})
        found = self._where("id IN (FROM ids)", ids=ids)
        return {ref: row for row, ref in found.items() if ref in wanted}

    def rows_holding(self, text: str) -> pa.Table:
        """Those that hold each of its words."""
        path = self.originals_path
        return _rows_holding(path, path.stat().st_mtime_ns, tuple(text.split()[:_MOST_WORDS]))

    def _where(self, condition: str, **tables: pa.Table) -> dict[int, RecordRef]:
        sql = f"SELECT row, source_of, id FROM records WHERE {condition} ORDER BY row"
        return {
            row: RecordRef(self.schema.sources[source].name, key)
            for row, source, key in query(sql, records=self.originals_path, **tables)
        }

    def _read(self, file_name: str, rows: Ints | None) -> Records:
        file = pq.ParquetFile(self.folder / file_name)
        names = file.schema_arrow.names
        columns = {name: each for name, each in self.value_columns.items() if each in names}
        wanted = ["source_of", "id", *columns.values()]
        if rows is None:
            table = file.read(wanted)
        else:
            groups, group_of = np.unique(rows // _ROWS_A_GROUP, return_inverse=True)
            table = file.read_row_groups(groups.tolist(), wanted)
            table = table.take(group_of * _ROWS_A_GROUP + rows % _ROWS_A_GROUP)
        values = {name: table[column].combine_chunks() for name, column in columns.items()}
        ids = table["id"].combine_chunks()
        return Records(self.schema, table["source_of"].to_numpy(), ids, values)

    def _write(self, records: Records, file_name: str, **more: pa.Array) -> None:
        names = {"row": np.arange(len(records)), "source_of": records.source_of, "id": records.ids}
        values = {self.value_columns[name]: column for name, column in records.values.items()}
        table = pa.table({**names, **values, **more})
        pq.write_table(table, self.folder / file_name, row_group_size=_ROWS_A_GROUP)


@lru_cache(8)
def _rows_holding(path: Path, written: int, words: tuple[str, ...]) -> pa.Table:
    """A page asks several times, for its counts and its list."""
    conditions = " AND ".join(["true", *["contains(text, lower(?))"] * len(words)])
    return query_table(f"SELECT row FROM records WHERE {conditions}", words, records=path)
