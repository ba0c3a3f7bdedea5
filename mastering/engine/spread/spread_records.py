"""Records in parts. Each part is the home of a run of rows, and others ask it for records."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import TypeVar

import numpy as np
import pyarrow as pa

from mastering.engine.comparing.census import Census
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, by_place, distinct
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Schema
from mastering.engine.spread.parts import Letters, Parts, Workers

_Held = TypeVar("_Held")
_Answer = TypeVar("_Answer")

_MEMORY_A_BYTE = 20
"""What work on records takes, for each byte of their text."""
_MEMORY_A_BYTE_OF_TOKENS = 50


@dataclass(frozen=True)
class Some:
    """Some of the records."""

    rows: Ints
    """Among all of them, in rising order."""
    records: Records
    counts: Mapping[str, pa.ListArray] = field(default_factory=dict)
    """Beside each value, how often it occurs in all the records."""

    @classmethod
    def joined(cls, parts: Sequence["Some"]) -> "Some":
        """Of at least one, in the order of their rows."""
        records = [each.records for each in parts]
        together = Records(
            records[0].schema,
            np.concatenate([each.source_of for each in records]),
            pa.concat_arrays([each.ids for each in records]),
            _joined([each.values for each in records]),
        )
        rows = np.concatenate([each.rows for each in parts])
        return cls(rows, together, _joined([each.counts for each in parts]))

    def take(self, places: Ints) -> "Some":
        at = pa.array(places)
        counts = {name: each.take(at) for name, each in self.counts.items()}
        return Some(self.rows[places], self.records.take(places), counts)

    def index(self, census: Census) -> RecordIndex:
        counts = {name: each.flatten().to_numpy() for name, each in self.counts.items()}
        return RecordIndex(self.records, census, counts)


def _joined(parts: Sequence[Mapping[str, pa.Array]]) -> dict[str, pa.Array]:
    return {name: pa.concat_arrays([each[name] for each in parts]) for name in parts[0]}


@dataclass(frozen=True)
class Homes:
    edges: Ints
    """The first row of each part, and then the number of records."""

    @property
    def count(self) -> int:
        return len(self.edges) - 1

    def rows_of(self, place: int) -> Ints:
        return np.arange(self.edges[place], self.edges[place + 1])

    def of(self, rows: Ints) -> Iterator[tuple[int, Ints]]:
        """Each home that has some of the rows, and their positions."""
        return by_place(np.searchsorted(self.edges, rows, "right") - 1)

    def ask(
        self, held: Parts[_Held], wanted: Parts[Ints], answer: Callable[[_Held, Ints], _Answer]
    ) -> Parts[list[_Answer]]:
        """The homes' answers about each part's rows, in order. They get places among their own."""

        def questions(asker: int, rows: Ints) -> Letters[tuple[int, Ints]]:
            return ((home, (asker, rows[at] - self.edges[home])) for home, at in self.of(rows))

        def answers(own: _Held, asked: list[tuple[int, Ints]]) -> Letters[_Answer]:
            return ((asker, answer(own, places)) for asker, places in asked)

        asked = wanted.numbered(questions).delivered(self.count)
        return held.join(asked, answers).delivered(wanted.count)


@dataclass(frozen=True)
class SpreadRecords:
    workers: Workers
    parts: Parts[Some]
    homes: Homes
    none: Some
    """With no records, and the same columns as the others."""
    text_bytes: int

    @classmethod
    def of(cls, workers: Workers, parts: Parts[Some]) -> "SpreadRecords":
        """The parts must have all the rows, in order."""
        parts = parts.kept()

        def summary(some: Some) -> tuple[int, int, Some | None]:
            none = None if some.rows[0] else some.take(np.empty(0, int))
            return len(some.rows), text_bytes_of(some.records), none

        sizes, text_bytes, (none, *_) = zip(*parts.map(summary).collect(), strict=True)
        return cls(workers, parts, Homes(np.cumsum([0, *sizes])), none, sum(text_bytes))

    def __len__(self) -> int:
        return int(self.homes.edges[-1])

    @property
    def schema(self) -> Schema:
        return self.none.records.schema

    @property
    def whole_memory(self) -> int:
        return _MEMORY_A_BYTE_OF_TOKENS * self.text_bytes

    def parts_for(self, items: int) -> int:
        """How many parts some records or pairs need. A pair brings about one record with it."""
        return parts_for(self.workers, items * self.text_bytes // len(self))

    def with_records(self, records: Parts[Records]) -> "SpreadRecords":
        """The same rows, with other values."""
        homes = self.homes
        parts = records.numbered(lambda home, own: Some(homes.rows_of(home), own))
        return SpreadRecords.of(self.workers, parts)

    def without_counts(self) -> "SpreadRecords":
        parts = self.parts.map(lambda some: replace(some, counts={}))
        return replace(self, parts=parts, none=replace(self.none, counts={}))

    def fetch(self, wanted: Parts[Ints]) -> Parts[Some]:
        """Each part's rows must be distinct and in rising order."""
        none = self.none
        answers = self.homes.ask(self.parts, wanted, Some.take)
        return answers.map(lambda found: Some.joined([none, *found]))

    def gather(self, rows: Ints) -> Some:
        """A few, brought to the driver."""
        found = self.parts.map(lambda some: some.take(np.flatnonzero(np.isin(some.rows, rows))))
        return Some.joined(found.collect())

    def refs_at(self, rows: Sequence[int]) -> dict[int, RecordRef]:
        some = self.gather(np.array(rows)) if rows else self.none
        return {row: some.records.ref(at) for at, row in enumerate(some.rows.tolist())}

    def named(self, refs: Sequence[RecordRef]) -> Some:
        """Those of a few that exist."""

        def among(some: Some) -> Some:
            places = some.records.rows_of(refs)
            return some.take(distinct(places[places >= 0]))

        return Some.joined(self.parts.map(among).collect()) if refs else self.none

    def copies(self, count: int) -> Parts[Records]:
        """All the records in each of some parts, for work that cannot be done on fewer."""
        letters = self.without_counts().parts.map(lambda some: ((n, some) for n in range(count)))
        return letters.delivered(count).map(lambda parts: Some.joined(parts).records)


def part_bytes(workers: Workers) -> int:
    """The text that one part may have."""
    return workers.part_memory // _MEMORY_A_BYTE


def parts_for(workers: Workers, text_bytes: int) -> int:
    return max(workers.at_once, ceil(text_bytes / part_bytes(workers)))


def text_bytes_of(records: Records) -> int:
    return int(records.ids.nbytes + sum(x.flatten().nbytes for x in records.values.values()))
