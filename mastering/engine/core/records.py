"""Defines records, as one source holds them and as the union of all sources.

Inside the engine a record is its row in `Records`. Rows are ordered by source and id, and mean
nothing outside one `Records`; whatever must last names a record by `RecordRef`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.amounts import LIKE_AN_AMOUNT
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.caching import cached_property
from mastering.engine.core.encoding import OnDemand, appended, decoded
from mastering.engine.core.kinds import Kinds, MayBe
from mastering.engine.core.schema import ADDRESS_TAGS, AMOUNT_TAGS, Attribute, Feed, Schema, Tag
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import as_mask, gather, joined

BETWEEN_VALUES = " | "
"""This separates an attribute's several values where they are shown as one text."""


class RecordRef(NamedTuple):
    source: str
    id: str


@dataclass(frozen=True)
class SourceTable:
    """Holds one source as it was written: an id per row, and text columns with null for empty.

    Rows that share an id are one record with several values.
    """

    ids: pa.Array
    values: pa.Table
    lines: Ints | None = None
    """Each row has its place in its file, so that rows divided by id get their order back."""

    def __len__(self) -> int:
        return len(self.ids)

    def only(self, refs: Sequence[RecordRef]) -> "SourceTable":
        """Keeps the rows that have the id of any of these records."""
        kept = pc.is_in(self.ids, pa.array([each.id for each in refs], pa.string()))
        return SourceTable(self.ids.filter(kept), self.values.filter(kept))


@dataclass(frozen=True)
class Records:
    schema: Schema
    source_of: Ints
    """Each record has the position of its source in `schema.sources`."""
    ids: pa.Array
    values: Mapping[str, pa.ListArray]
    """Each attribute has a list of values for each record."""
    leader_of: Ints | None = None
    """Where identical records are grouped, each has the row of the first of its group."""
    kinds: Kinds | None = None
    """Tells who each record may be about, once the records are prepared."""

    @classmethod
    def union(cls, schema: Schema, tables: Mapping[str, SourceTable]) -> Self:
        in_order = list(in_threads(_SortedRows, [tables[each.name] for each in schema.sources]))
        address = schema.tagged(*ADDRESS_TAGS)
        # A record's first street and its first postal code should be of one row.
        by_address = [
            rows.fullest_first(
                [x for name in address for x in source.feeds.get(name, Feed(())).columns]
            )
            for source, rows in zip(schema.sources, in_order, strict=True)
        ]

        def values_of(attribute: Attribute) -> tuple[str, pa.ListArray]:
            sorted_rows = by_address if attribute.name in address else in_order
            # Two rows of 50 under one id add up to 100.
            may_repeat = LIKE_AN_AMOUNT if attribute.tag in AMOUNT_TAGS else ""
            separator = separator_of_parts(attribute)
            parts = [
                rows.values(source.feeds.get(attribute.name, Feed(())), separator, may_repeat)
                for source, rows in zip(schema.sources, sorted_rows, strict=True)
            ]
            return attribute.name, pa.concat_arrays(parts)

        ids = [rows.ids for rows in in_order]
        source_of = np.repeat(np.arange(len(ids)), [len(each) for each in ids])
        values = dict(in_threads(values_of, schema.attributes))
        return cls(schema, source_of, pa.concat_arrays(ids), values)

    @classmethod
    def concat(cls, parts: Sequence["Records"]) -> "Records":
        """Takes at least one part, in the order of their rows. Groups are left behind."""
        values = {x: pa.concat_arrays([each.values[x] for each in parts]) for x in parts[0].values}
        source_of = np.concatenate([each.source_of for each in parts])
        ids, kinds = pa.concat_arrays([x.ids for x in parts]), _kinds_of_all(parts)
        return cls(parts[0].schema, source_of, ids, values, kinds=kinds)

    def __len__(self) -> int:
        return len(self.ids)

    def keeping(self, attributes: Iterable[str]) -> Self:
        """Leaves out the values of the other attributes, so that less has to be moved."""
        return replace(self, values={name: self.values[name] for name in attributes})

    def names_of(self, *rows: Ints) -> list[pa.Array]:
        """Gives a column of sources and a column of ids for each array of rows."""
        return [column.take(each) for each in rows for column in (self.sources, self.ids)]

    def side_by_side(self, left: Ints, right: Ints) -> dict[str, pa.Array]:
        """Gives two columns of text for each attribute, such as `left_city` and `right_city`."""
        return {
            f"{side}_{name}": as_one_text(decoded(values.take(rows)))
            for name, values in self.values.items()
            for side, rows in (("left", left), ("right", right))
        }

    def take(self, rows: Ints) -> Self:
        """Takes some of the records.

        The rows must keep the order of sources and ids. Groups are left behind.
        """
        values = {name: decoded(each.take(rows)) for name, each in self.values.items()}
        ids, kinds = self.ids.take(rows), None if self.kinds is None else self.kinds[rows]
        return type(self)(self.schema, self.source_of[rows], ids, values, kinds=kinds)

    def as_text(self) -> Self:
        """Gives the same records, with values that are decoded when they are asked for."""
        return replace(self, values=OnDemand(self.values, lambda name: decoded(self.values[name])))

    def places_of(self, others: "Records") -> Ints:
        """Finds, for each of the others, the first row here that does not come before it."""
        edges = np.searchsorted(self.source_of, np.arange(len(self.schema.sources) + 1))
        low, high = edges[others.source_of], edges[others.source_of + 1]
        lengths = pc.binary_length(others.ids).to_numpy()
        while (is_open := low < high).any():
            middle = (low + high) // 2
            ids = self.ids.take(middle.clip(max=len(self) - 1))
            longer_by = pc.binary_length(ids).to_numpy() - lengths
            is_before = np.where(longer_by, longer_by < 0, as_mask(pc.less(ids, others.ids)))
            low = np.where(is_open & is_before, middle + 1, low)
            high = np.where(is_before, high, middle)
        return low

    def joined(self, others: "Records", places: Ints, stays: Mask | None = None) -> Self:
        """Inserts the others before the rows at `places`, and drops those that do not stay."""
        order = np.insert(np.arange(len(self)), places, len(self) + np.arange(len(others)))
        if stays is not None:
            order = order[np.insert(stays, places, True)]
        ids = pa.concat_arrays([self.ids, others.ids]).take(order)
        values = in_threads(
            lambda name: appended(self.values[name], others.values[name]).take(order), self.values
        )
        source_of = np.concatenate([self.source_of, others.source_of])[order]
        by_name, kinds = dict(zip(self.values, values, strict=True)), _kinds_of_all([self, others])
        kinds = None if kinds is None else kinds[order]
        return type(self)(self.schema, source_of, ids, by_name, kinds=kinds)

    @property
    def known_kinds(self) -> Kinds:
        """Gives `kinds`, or lets every record be anything if they are not known."""
        return np.full(len(self), MayBe.ANYTHING, np.uint16) if self.kinds is None else self.kinds

    @cached_property
    def sources(self) -> pa.Array:
        """Gives the name of each record's source."""
        return pa.array([each.name for each in self.schema.sources]).take(self.source_of)

    @cached_property
    def no_pairs_within(self) -> Mask:
        """Tells whether each record is never paired with another of its source."""
        return np.array([each.no_pairs_within for each in self.schema.sources])[self.source_of]

    @cached_property
    def one_per_cluster(self) -> Mask:
        """Tells whether each record never shares a cluster with another of its source."""
        return np.array([each.one_per_cluster for each in self.schema.sources])[self.source_of]

    @property
    def is_party(self) -> Mask:
        """Tells whether each record is a second party, which another record's row names."""
        return np.array([bool(each.of) for each in self.schema.sources])[self.source_of]

    @cached_property
    def source_rows(self) -> list[slice]:
        """Gives the rows of each source."""
        edges = np.searchsorted(self.source_of, np.arange(len(self.schema.sources) + 1)).tolist()
        return [slice(edges[n], edges[n + 1]) for n in range(len(self.schema.sources))]

    def rows_in(self, source: str) -> slice:
        return self.source_rows[[each.name for each in self.schema.sources].index(source)]

    def may_pair(self, left: Ints, right: Ints) -> Mask:
        """Tells which pairs are allowed.

        A record never pairs with itself, or within a source that has no pairs within.
        """
        barred = (self.source_of[left] == self.source_of[right]) & self.no_pairs_within[left]
        allowed: Mask = (left != right) & ~barred
        return allowed

    def ref(self, row: int) -> RecordRef:
        return RecordRef(self.schema.sources[self.source_of[row]].name, self.ids[row].as_py())

    def rows_of(self, refs: Sequence[RecordRef]) -> Ints:
        """Finds the row of each record, or -1 for one that is not here."""
        found = np.full(len(refs), -1)
        for source, rows in zip(self.schema.sources, self.source_rows, strict=True):
            asked = [n for n, ref in enumerate(refs) if ref.source == source.name]
            if asked:
                # Only the wanted ids are hashed, since they are few and the source may be large.
                wanted = pa.array([refs[n].id for n in asked], pa.string())
                near = np.flatnonzero(as_mask(pc.is_in(self.ids[rows], wanted))) + rows.start
                at = pc.index_in(wanted, self.ids.take(near)).fill_null(-1).to_numpy()
                found[asked] = np.append(near, -1)[at]
        return found


def _kinds_of_all(parts: Sequence[Records]) -> Kinds | None:
    if all(each.kinds is None for each in parts):
        return None
    return np.concatenate([each.known_kinds for each in parts])


def as_one_text(values: pa.ListArray) -> pa.Array:
    """Joins each record's values, and gives null where it has none."""
    texts = pc.binary_join(values, BETWEEN_VALUES)
    return pc.if_else(pc.equal(texts, ""), None, texts)


def separator_of_parts(attribute: Attribute) -> str:
    return ", " if attribute.tag is Tag.COORDINATES else " "


def column_values(
    originals: Records, column: str, tables: Callable[[], Mapping[str, SourceTable]]
) -> pa.ListArray:
    """Gives each record's values in the columns of this name, as they were written."""
    parts = []
    for source, rows in zip(originals.schema.sources, originals.source_rows, strict=True):
        fed = next((name for name, feed in source.feeds.items() if column in feed.columns), None)
        if fed is None:
            parts.append(
                gather(np.empty(0, int), pa.array([], pa.string()), rows.stop - rows.start)
            )
        elif len(source.feeds[fed].columns) == 1:
            parts.append(originals.values[fed][rows].cast(pa.list_(pa.string())))
        else:
            parts.append(_SortedRows(tables()[source.name]).values(Feed((column,))))
    return pa.concat_arrays(parts)


def id_order(ids: pa.Array) -> pa.Array:
    """Gives the order that sorts ids, the shorter first, so that 2 comes before 10."""
    keys = pa.table({"length": pc.binary_length(ids), "id": ids})
    return pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])


class _SortedRows:
    """Finds a source's rows by id."""

    def __init__(self, table: SourceTable) -> None:
        self._table, self._order = table, id_order(table.ids)
        in_order = table.ids.take(self._order)
        is_first = np.ones(len(table), bool)
        is_first[1:] = as_mask(pc.not_equal(in_order[1:], in_order[:-1]))
        self.ids: pa.Array = in_order.filter(is_first)
        self._record_of = np.cumsum(is_first) - 1

    def fullest_first(self, columns: Sequence[str]) -> Self:
        """Orders the rows of each id by how many of these columns they fill."""
        if len(self.ids) == len(self._table) or not columns:
            return self
        blanks = np.sum(
            [self._table.values[x].take(self._order).is_null() for x in columns], axis=0
        )
        ordered = copy(self)
        ordered._order = self._order.take(np.lexsort([blanks, self._record_of]))
        return ordered

    def values(self, feed: Feed, between_parts: str = " ", may_repeat: str = "") -> pa.ListArray:
        columns = [self._table.values[name].combine_chunks() for name in feed.columns]
        if not np.array_equal(self._order, np.arange(len(self._table))):
            columns = [each.take(self._order) for each in columns]
        if feed.joined:
            columns = [joined(columns, between_parts)]
        if len(columns) == 1:
            return gather(self._record_of, columns[0], len(self.ids), may_repeat)
        texts = pa.concat_arrays(columns or [pa.array([], pa.string())])
        return gather(np.tile(self._record_of, len(columns)), texts, len(self.ids), may_repeat)
