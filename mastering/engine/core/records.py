"""Records, as one source holds them and as the union of all sources.

Inside the engine a record is its row in `Records`. Rows are ordered by source and id, and mean
nothing outside one `Records`; whatever must last names a record by `RecordRef`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.schema import Attribute, Feed, Schema, Tag
from mastering.engine.core.values import as_mask, gather, joined

BETWEEN_VALUES = " | "
"""How one attribute's several values are shown as one text."""


class RecordRef(NamedTuple):
    source: str
    id: str


@dataclass(frozen=True)
class SourceTable:
    """One source as it was written: an id per row, and text columns with null for empty.

    Rows that share an id are one record with several values.
    """

    ids: pa.Array
    values: pa.Table

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True)
class Records:
    schema: Schema
    source_of: Ints
    """Each record's position in `schema.sources`."""
    ids: pa.Array
    values: Mapping[str, pa.ListArray]
    """For each attribute, each record's values."""
    leader_of: Ints | None = None
    """Where identical records are grouped: for each, the first of its group."""

    @classmethod
    def union(cls, schema: Schema, tables: Mapping[str, SourceTable]) -> Self:
        ids: list[pa.Array] = []
        parts: dict[str, list[pa.Array]] = {each.name: [] for each in schema.attributes}
        for source in schema.sources:
            table = tables[source.name]
            order = _natural_order(table.ids)
            in_order = table.ids.take(order)
            is_first = np.ones(len(table), bool)
            is_first[1:] = as_mask(pc.not_equal(in_order[1:], in_order[:-1]))
            ids.append(in_order.filter(is_first))
            rows = np.cumsum(is_first) - 1
            for each in schema.attributes:
                feed = source.feeds.get(each.name, Feed(()))
                columns = [table.values[name].take(order).combine_chunks() for name in feed.columns]
                if feed.joined:
                    columns = [joined(columns, separator_of_parts(each))]
                texts = pa.concat_arrays(columns or [pa.array([], pa.string())])
                parts[each.name].append(gather(np.tile(rows, len(columns)), texts, len(ids[-1])))
        source_of = np.repeat(np.arange(len(ids)), [len(each) for each in ids])
        values = {name: pa.concat_arrays(chunks) for name, chunks in parts.items()}
        return cls(schema, source_of, pa.concat_arrays(ids), values)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def sources(self) -> pa.Array:
        """Each record's source, by name."""
        return pa.array([each.name for each in self.schema.sources]).take(self.source_of)

    @cached_property
    def no_pairs_within(self) -> Mask:
        """Whether each record is never paired with another of its source."""
        return np.array([each.no_pairs_within for each in self.schema.sources])[self.source_of]

    @cached_property
    def one_per_cluster(self) -> Mask:
        """Whether each record never shares a cluster with another of its source."""
        return np.array([each.one_per_cluster for each in self.schema.sources])[self.source_of]

    @cached_property
    def source_rows(self) -> list[slice]:
        """The rows of each source."""
        edges = np.searchsorted(self.source_of, np.arange(len(self.schema.sources) + 1)).tolist()
        return [slice(edges[n], edges[n + 1]) for n in range(len(self.schema.sources))]

    def may_pair(self, left: Ints, right: Ints) -> Mask:
        """False for a record with itself, and for two of a source that has no pairs within."""
        barred = (self.source_of[left] == self.source_of[right]) & self.no_pairs_within[left]
        allowed: Mask = (left != right) & ~barred
        return allowed

    def ref(self, row: int) -> RecordRef:
        return RecordRef(self.schema.sources[self.source_of[row]].name, self.ids[row].as_py())

    def rows_of(self, refs: Sequence[RecordRef]) -> Ints:
        """The row of each record, or -1 for one that is not here."""
        found = np.full(len(refs), -1)
        for source, rows in zip(self.schema.sources, self.source_rows, strict=True):
            asked = [n for n, ref in enumerate(refs) if ref.source == source.name]
            wanted = pa.array([refs[n].id for n in asked], pa.string())
            at = pc.index_in(wanted, self.ids[rows]).fill_null(-1).to_numpy()
            found[asked] = np.where(at < 0, -1, at + rows.start)
        return found


def separator_of_parts(attribute: Attribute) -> str:
    return ", " if attribute.tag is Tag.COORDINATES else " "


def _natural_order(ids: pa.Array) -> pa.Array:
    """Shorter ids first, so that 2 comes before 10."""
    keys = pa.table({"length": pc.binary_length(ids), "id": ids})
    return pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])
