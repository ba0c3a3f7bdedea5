"""Defines a table with a row for each record, of which each partition holds a range of rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Addressed, Backend, Other, Partitions, T, Value
from mastering.engine.backends.shuffles import (
    NO_ROWS,
    PairRows,
    Rows,
    by_hash,
    by_left_record,
    coalesced,
    concatenated,
    exchange,
)
from mastering.engine.core.arrays import Ints, Mask, by_place, distinct, places_in
from mastering.engine.core.decisions import Constraints, Decisions
from mastering.engine.core.hashes import hashes
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Schema

_MEMORY_A_BYTE_OF_TOKENS = 50


class Subset(NamedTuple, Generic[T]):
    """Holds values for some of the records, which it numbers from 0 again."""

    rows: Ints
    """These are their rows among all the records, in rising order."""
    values: T


@dataclass(frozen=True)
class Layout:
    """Tells how the records are divided. It is small, so work on a partition may refer to it."""

    schema: Schema
    edges: Ints
    """Holds the first row of each partition, and then the number of records."""
    source_sizes: tuple[int, ...]
    text_bytes: int

    @property
    def count(self) -> int:
        return len(self.edges) - 1

    @property
    def size(self) -> int:
        return int(self.edges[-1])

    def rows_of(self, partition: int) -> Ints:
        return np.arange(self.edges[partition], self.edges[partition + 1])

    def partition_of(self, rows: Ints) -> Ints:
        return np.searchsorted(self.edges, rows, "right") - 1

    def source_of(self, rows: Ints) -> Ints:
        return np.searchsorted(np.cumsum(self.source_sizes), rows, "right")

    def sources_at(self, rows: Ints) -> Records:
        """Gives records of which only the sources are known."""
        return Records(self.schema, self.source_of(rows), pa.nulls(len(rows), pa.string()), {})

    def may_pair(self, pairs: Pairs) -> Mask:
        is_barred = np.array([each.no_pairs_within for each in self.schema.sources])
        left, right = self.source_of(pairs.left), self.source_of(pairs.right)
        allowed: Mask = (left != right) | ~is_barred[left]
        return allowed


@dataclass(frozen=True)
class Dataset(Generic[T]):
    backend: Backend
    layout: Layout
    partitions: Partitions[T]

    def __len__(self) -> int:
        return self.layout.size

    @property
    def schema(self) -> Schema:
        return self.layout.schema

    @property
    def is_split(self) -> bool:
        return self.layout.count > 1

    def beside(self, partitions: Partitions[Value]) -> "Dataset[Value]":
        """Makes a dataset of other values for the same rows."""
        return Dataset(self.backend, self.layout, partitions)

    def rows(self) -> "Dataset[Ints]":
        return self.beside(
            self.backend.distribute(range(self.layout.count)).map(self.layout.rows_of)
        )

    def map(self, work: Callable[[T], Value]) -> "Dataset[Value]":
        return self.beside(self.partitions.map(work))

    def map_with_rows(self, work: Callable[[Ints, T], Value]) -> "Dataset[Value]":
        layout = self.layout
        return self.beside(self.partitions.map_indexed(lambda n, x: work(layout.rows_of(n), x)))

    def join(self, other: "Dataset[Other]", work: Callable[[T, Other], Value]) -> "Dataset[Value]":
        return self.beside(self.partitions.join(other.partitions, work))

    def persist(self) -> "Dataset[T]":
        return self.beside(self.partitions.persist())

    def partitions_for(self, items: int) -> int:
        """Tells how many partitions some records or pairs need. A pair brings about one record."""
        return self.backend.partitions_for(items * self.layout.text_bytes // len(self))

    def spread(self, pairs: Partitions[PairRows]) -> Partitions[PairRows]:
        """Divides pairs by their left records, into as many partitions as comparing them needs."""
        pairs = pairs.persist()
        count = self.partitions_for(pairs.total(lambda own: len(own.keys)))
        return by_left_record(pairs, count).persist()

    def tasks_holding_all(self, cause: str, more_memory: int = 0) -> int:
        memory = _MEMORY_A_BYTE_OF_TOKENS * self.layout.text_bytes + more_memory
        return self.backend.tasks_holding(memory, cause)

    def copies(self: "Dataset[Rows]", count: int) -> Partitions[Subset[Rows]]:
        """Gives all the rows to each of some partitions, for work that needs them all."""
        size = len(self)
        return coalesced(self.partitions, count).map(lambda own: Subset(np.arange(size), own))

    def fetch(self: "Dataset[Rows]", wanted: Partitions[Ints]) -> Partitions[Subset[Rows]]:
        """Gives each partition at least the rows that it wants, which must be in rising order."""
        if not self.is_split:
            return self.copies(wanted.count)
        layout = self.layout

        def requests(asker: int, rows: Ints) -> Addressed[tuple[int, Ints]]:
            positions = {0: NO_ROWS} | dict(by_place(layout.partition_of(rows)))
            return ((owner, (asker, rows[at])) for owner, at in positions.items())

        def replies(
            owner: int, both: tuple[Rows, list[tuple[int, Ints]]]
        ) -> Addressed[Subset[Rows]]:
            own, asked = both
            return ((to, Subset(x, own.take(x - layout.edges[owner]))) for to, x in asked)

        asked = wanted.map_indexed(requests).shuffle(layout.count)
        return self.partitions.zip(asked).map_indexed(replies).shuffle(wanted.count).map(_joined)

    def look_up(self: "Dataset[Rows]", wanted: Partitions[Ints]) -> Partitions[Rows]:
        """Gives the value at each wanted row. Rows may repeat, in any order."""
        fetched = self.fetch(wanted.map(distinct))
        return fetched.join(wanted, lambda own, rows: own.values.take(places_in(own.rows, rows)))

    def at_ends(self: "Dataset[Ints]", pairs: Partitions[Pairs]) -> Partitions[Ints]:
        """Gives the values of the pairs' left records, above those of their right ones."""
        found = self.look_up(pairs.map(lambda own: np.append(own.left, own.right)))
        return found.map(lambda values: values.reshape(2, -1))

    def whole(self: "Dataset[Rows]") -> Rows:
        """Brings all the rows to the driver."""
        pieces = self.partitions.collect()
        return concatenated(pieces) if self.is_split else pieces[0]

    def divided(self, values: Rows) -> "Dataset[Rows]":
        """Makes a dataset of the driver's values, of which there is one for each record."""
        pieces = (values.take(self.layout.rows_of(n)) for n in range(self.layout.count))
        return self.beside(self.backend.distribute(pieces if self.is_split else [values]))

    def gather(self: "Dataset[Rows]", rows: Ints) -> Rows:
        """Brings a few rows, in rising order, to the driver."""
        edges = self.layout.edges
        cuts = np.searchsorted(rows, edges)
        pieces = self.partitions.map_indexed(
            lambda n, own: own.take(rows[cuts[n] : cuts[n + 1]] - edges[n])
        )
        whole: Rows = concatenated(pieces.collect())
        return whole


def _joined(pieces: Sequence[Subset[Any]]) -> Subset[Any]:
    return Subset(*map(concatenated, zip(*pieces, strict=True)))


def dataset_of(backend: Backend, records: Partitions[Records]) -> Dataset[Records]:
    """Persists the partitions, which must have all the records in order."""

    def measured(own: Records) -> tuple[Schema, list[int], int]:
        text_bytes = own.ids.nbytes + sum(x.flatten().nbytes for x in own.values.values())
        return own.schema, [rows.stop - rows.start for rows in own.source_rows], text_bytes

    records = records.persist()
    (schema, *_), sizes, text_bytes = zip(*records.map(measured).collect(), strict=True)
    edges, source_sizes = np.cumsum([0, *map(sum, sizes)]), np.sum(sizes, axis=0).tolist()
    return Dataset(backend, Layout(schema, edges, tuple(source_sizes), sum(text_bytes)), records)


def in_memory(records: Records) -> Dataset[Records]:
    """Wraps records that are at hand, without reading their values."""
    sizes = tuple(rows.stop - rows.start for rows in records.source_rows)
    layout = Layout(records.schema, np.array([0, len(records)]), sizes, text_bytes=0)
    return Dataset(IN_MEMORY, layout, IN_MEMORY.distribute([records]))


def runs_of_rows(size: int, count: int) -> Iterator[Ints]:
    """Divides rows into `count` runs at most. One is empty only if there are no rows."""
    count = max(1, min(count, size))
    return (np.arange(size * n // count, size * (n + 1) // count) for n in range(count))


def find_records(records: Dataset[Records], refs: Sequence[RecordRef]) -> Subset[Records]:
    """Gives those of a few named records that exist, without their values."""

    def among(rows: Ints, own: Records) -> Subset[Records]:
        places = own.rows_of(refs)
        places = distinct(places[places >= 0])
        return Subset(rows[places], own.keeping([]).take(places))

    if not refs:
        return Subset(NO_ROWS, records.layout.sources_at(NO_ROWS))
    return _joined(records.map_with_rows(among).partitions.collect())


def rows_with_ids(
    records: Dataset[Records], source: str, ids: Partitions[pa.Array]
) -> Partitions[Ints]:
    """Finds the row of each of any number of one source's ids, or -1."""

    def listed(rows: Ints, own: Records) -> pa.Table:
        return pa.table({"id": own.ids, "row": rows})[own.rows_in(source)]

    def requests(asker: int, own: pa.Array) -> pa.Table:
        places = {"asker": np.full(len(own), asker), "position": np.arange(len(own))}
        return pa.table({"id": own.fill_null(""), **places})

    def by_id(tables: Partitions[pa.Table]) -> Partitions[pa.Table]:
        return by_hash(tables, lambda x: hashes(x["id"].combine_chunks()), records.layout.count)

    def replies(asked: pa.Table, known: pa.Table) -> tuple[pa.Table, Ints]:
        rows = known["row"].take(pc.index_in(asked["id"], known["id"])).fill_null(-1)
        return pa.table({"position": asked["position"], "row": rows}), asked["asker"].to_numpy()

    known = by_id(records.map_with_rows(listed).partitions)
    replied = exchange(by_id(ids.map_indexed(requests)).join(known, replies), ids.count)
    return replied.map(lambda own: own.sort_by("position")["row"].to_numpy())


def constraints_on(records: Dataset[Records], decisions: Decisions) -> Subset[Constraints]:
    """Refuses a decision about a record that does not exist."""
    rows, named = find_records(records, [*decisions.records])
    return Subset(rows, decisions.among(named))
