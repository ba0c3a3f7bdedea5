"""Compares pairs of records, and gathers the statistics of values that this needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.backends.dataset import Dataset, Subset, in_memory
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import NO_ROWS, by_left_record, coalesced, over_equal_keys
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import (
    Feature,
    Similarities,
    compare,
    features_for,
    weighs_tokens,
)
from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import hashes
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.statistics import Statistics
from mastering.engine.plan import Plan

_MEMORY_A_SIMILARITY = 10
_BY_TOKENS = "Records that are few, or have free text or few attributes, are compared by tokens"


@dataclass(frozen=True)
class Indexed(Dataset[RecordIndex]):
    """Holds cleaned records, each of whose values knows how often it occurs among all."""

    records: Dataset[Records]
    statistics: Statistics

    @classmethod
    def of(cls, index: RecordIndex) -> "Indexed":
        """Wraps records that are at hand."""
        records = in_memory(index.records)
        indexes = records.backend.distribute([index])
        return cls(records.backend, records.layout, indexes, records, index.statistics)

    def features(self, plan: Plan) -> list[Feature]:
        values = dict.fromkeys(self.statistics.attributes, pa.array([], pa.list_(pa.string())))
        none = Records(self.schema, NO_ROWS, pa.array([], pa.string()), values)
        return features_for(RecordIndex(none, self.statistics), plan)


def index_records(records: Dataset[Records]) -> Indexed:
    if not records.is_split:
        indexes = records.partitions.map(RecordIndex)
        statistics = indexes.map(lambda index: index.statistics).only()
        return Indexed(records.backend, records.layout, indexes, records, statistics)

    values = records.partitions.map(_DistinctValues.of).persist()
    statistics = reduce(add, values.map(lambda own: own.statistics).collect())
    totals = over_equal_keys(values.map(lambda own: (own.hashes, own.counts)), np.add)
    counts = values.join(totals, _DistinctValues.by_attribute).persist()
    indexes = zip_with(lambda own, x: RecordIndex(own, statistics, x), records.partitions, counts)
    return Indexed(records.backend, records.layout, indexes, records, statistics)


class _DistinctValues(NamedTuple):
    """Holds the distinct values of one partition's attributes, end to end."""

    statistics: Statistics
    hashes: Ints
    counts: Ints
    places: dict[str, Ints]
    """Each attribute has the place here of each value of each record."""

    @classmethod
    def of(cls, records: Records) -> "_DistinctValues":
        index = RecordIndex(records)
        places = dict.fromkeys(index.statistics.attributes, NO_ROWS)
        hashed, counts = [NO_ROWS], [NO_ROWS]
        for name, column in index.columns.items():
            places[name] = column.codes + np.int32(sum(map(len, hashed)))
            hashed.append(hashes(column.values) + hashes(pa.array([name])))
            counts.append(column.counts)
        return cls(
            index.statistics, np.concatenate(hashed), np.concatenate(counts, dtype=np.int32), places
        )

    def by_attribute(self, totals: Ints) -> dict[str, Ints]:
        return {name: totals[places].astype(np.int32) for name, places in self.places.items()}


@dataclass(frozen=True)
class Compared:
    records: Indexed
    features: Sequence[Feature]
    similarities: Partitions[Similarities]
    """The similarities are partitioned by the hash of the left record."""

    @classmethod
    def of(
        cls, records: Indexed, features: Sequence[Feature], pieces: Partitions[Similarities]
    ) -> "Compared":
        """Takes pieces that hold the pairs in any way."""
        count = 1 if weighs_tokens(features) else pieces.count
        return cls(records, features, by_left_record(pieces, count).persist())

    @property
    def is_whole(self) -> bool:
        """Tells whether one task holds all the pairs and may hold all the records."""
        is_small = not self.records.is_split and self.similarities.count == 1
        return is_small or weighs_tokens(self.features)

    def including(self, pairs: Pairs) -> "Compared":
        """Adds those of a few pairs that are missing."""
        if not len(pairs):
            return self
        wanted = by_left_record(self.records.backend.distribute([pairs]), self.similarities.count)
        missing = wanted.join(self.similarities, lambda few, own: few - own.pairs).persist()
        if not missing.total(len):
            return self
        more = similarities_of(self.records, missing, self.features)
        return replace(
            self, similarities=self.similarities.join(more, Similarities.__or__).persist()
        )


def compare_pairs(
    records: Indexed,
    pairs: Partitions[Pairs],
    features: Sequence[Feature],
    progress: Progress = unwatched,
) -> Compared:
    """Measures the pairs, which must be partitioned by their left records."""
    progress("Comparing records", 0)
    if not weighs_tokens(features):
        return Compared(
            records, features, similarities_of(records, pairs, features, progress).persist()
        )
    memory = _MEMORY_A_SIMILARITY * pairs.total(len) * len(features)
    shares = by_left_record(pairs, records.tasks_holding_all(_BY_TOKENS, memory))
    compared = similarities_of(records, shares, features, progress)
    return Compared(records, features, coalesced(compared).persist())


def similarities_of(
    records: Indexed,
    pairs: Partitions[Pairs],
    features: Sequence[Feature],
    progress: Progress = unwatched,
) -> Partitions[Similarities]:
    watched = records.backend.watching(progress)

    def compared(held: Subset[RecordIndex], own: Pairs) -> Similarities:
        return replace(compare(held.values, own.among(held.rows), features, watched), pairs=own)

    if weighs_tokens(features):  # a token's weight depends on all the records
        return records.copies(pairs.count).join(pairs, compared)
    return records.fetch(pairs.map(Pairs.rows)).join(pairs, compared)
