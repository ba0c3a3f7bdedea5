"""Cleans and indexes a reference list once. Saved, it is mapped into memory rather than read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from mastering.engine.core.arrays import Ints, distinct
from mastering.engine.core.hashes import hashes
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.core.statistics import ColumnTotals, Statistics
from mastering.engine.core.values import as_mask, offsets_of
from mastering.engine.linking.rows import CleanedRows
from mastering.engine.linking.search import Postings, nearest
from mastering.engine.preparing.formats import ColumnFormat, formats_of
from mastering.engine.preparing.prepare import prepare


class _Contents(Struct, frozen=True):
    """Describes what `list.json` holds."""

    schema: Schema
    formats: dict[str, ColumnFormat]
    totals: dict[str, ColumnTotals]
    indexes: list[tuple[str, str]]
    format: Literal[1] = 1


@dataclass(frozen=True)
class ReferenceList:
    """Holds the list's rows in order of id.

    Rows of the source that share an id are one row here.
    """

    ids: pa.Array
    columns: pa.Table
    """These are the columns as the source wrote them."""
    rows: CleanedRows
    formats: dict[str, ColumnFormat]
    totals: dict[str, ColumnTotals]
    postings: Mapping[tuple[str, str], Postings]

    @classmethod
    def of(
        cls,
        table: SourceTable,
        schema: Schema,
        searched: Collection[str] | None = None,
        progress: Progress = unwatched,
    ) -> Self:
        """Cleans and indexes a list.

        The schema has the list as its only source. Only `searched` attributes are indexed.
        """
        originals = Records.union(schema, {schema.sources[0].name: table})
        formats = formats_of(originals)
        rows = CleanedRows.of(originals, prepare(originals, progress, formats))
        progress("Indexing the list", 0)
        indexed = rows if searched is None else rows.keeping([*searched])
        postings = {key: Postings.of(make(), len(rows)) for key, make in indexed.tokens(len(rows))}
        totals = {name: _totals(values) for name, values in rows.cleaned.values.items()}
        columns = table.values.take(pc.index_in(originals.ids, table.ids)).combine_chunks()
        return cls(originals.ids, columns, rows, formats.by_source[0], totals, postings)

    def save(self, folder: Path) -> None:
        """Writes files into a folder that exists."""
        written, cleaned = self.rows.written.values, self.rows.cleaned.values
        numbered = {"id": self.ids, "kinds": self.rows.cleaned.known_kinds}
        tables = numbered, self.columns, dict(written), dict(cleaned)
        for name, table in zip(_TABLES, map(pa.table, tables), strict=True):
            with pa.ipc.new_file(folder / name, table.schema) as file:
                file.write_table(table)
        for number, postings in enumerate(self.postings.values()):
            for part, array in postings._asdict().items():
                np.save(folder / f"{number}-{part}.npy", array)
        contents = _Contents(self.schema, self.formats, self.totals, [*self.postings])
        (folder / "list.json").write_bytes(msgspec.json.encode(contents))

    @classmethod
    def open(cls, folder: Path) -> Self:
        contents = msgspec.json.decode((folder / "list.json").read_bytes(), type=_Contents)
        numbered, columns, *sides = (
            pa.ipc.open_file(pa.memory_map(str(folder / name))).read_all() for name in _TABLES
        )
        ids = numbered["id"].chunk(0)
        source_of = np.zeros(len(ids), np.int64)
        written, cleaned = (
            Records(
                contents.schema, source_of, ids, {x: each[x].chunk(0) for x in each.column_names}
            )
            for each in sides
        )
        postings = {
            key: Postings(*(np.load(folder / f"{number}-{x}.npy", "r") for x in Postings._fields))
            for number, key in enumerate(contents.indexes)
        }
        rows = CleanedRows(written, replace(cleaned, kinds=numbered["kinds"].to_numpy()))
        return cls(ids, columns, rows, contents.formats, contents.totals, postings)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def schema(self) -> Schema:
        return self.rows.schema

    @property
    def statistics(self) -> Statistics:
        return Statistics((len(self),), {x: self.totals[x] for x in self.rows.attributes})

    def holders(self, attribute: str, kind: str, texts: pa.Array) -> Ints:
        """Counts the rows that hold each of some values, or of some words."""
        if (attribute, kind) not in self.postings:
            return np.zeros(len(texts), int)
        return self.postings[attribute, kind].holders(hashes(texts))

    def nearest(self, rows: CleanedRows, most: int) -> Ints:
        """Gives each row its candidates, the nearest first, padded with -1."""
        queries = [
            self.postings[key].query(make(), len(rows), len(self))
            for key, make in rows.tokens(len(self))
            if key in self.postings
        ]
        if not queries:
            return np.full((len(rows), most), -1)
        return nearest(queries, len(rows), len(self), most)

    def sample(self, count: int) -> Ints:
        """Picks rows that are spread evenly through the list."""
        return distinct(np.linspace(0, len(self) - 1, count).astype(int))

    def rows_of(self, ids: list[str]) -> Ints:
        """Finds the row that has each id, or gives -1."""
        if not ids:
            return np.empty(0, int)
        wanted = pa.array(ids, pa.string())
        near = np.flatnonzero(as_mask(pc.is_in(self.ids, wanted)))
        places = pc.index_in(wanted, self.ids.take(near)).fill_null(-1).to_numpy()
        rows: Ints = np.append(near, -1)[places]
        return rows


_TABLES = ("ids.arrow", "columns.arrow", "written.arrow", "cleaned.arrow")


def _totals(values: pa.ListArray) -> ColumnTotals:
    texts = values.flatten()
    characters = pc.sum(pc.utf8_length(texts)).as_py() or 0
    return ColumnTotals(int(np.count_nonzero(np.diff(offsets_of(values)))), len(texts), characters)
