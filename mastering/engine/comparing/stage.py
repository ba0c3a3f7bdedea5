"""Compares pairs of records, and gathers the statistics of values that this needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.backends.dataset import Dataset, Subset, in_memory
from mastering.engine.backends.partitions import Addressed, Partitions, zip_with
from mastering.engine.backends.shuffles import (
    NO_ROWS,
    by_left_record,
    hash_partitions,
    over_equal_keys,
)
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import (
    Feature,
    Similarities,
    compare,
    features_for,
    token_kinds,
)
from mastering.engine.comparing.token_counts import CountsByKind, TokenCounts, TokenKind
from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import hashes
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.statistics import Statistics
from mastering.engine.plan import Plan


@dataclass(frozen=True)
class Indexed(Dataset[RecordIndex]):
    """Holds cleaned records, each of whose values knows how often it occurs among all."""

    records: Dataset[Records]
    statistics: Statistics
    _token_counts: dict[TokenKind, TokenCounts] = field(default_factory=dict)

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

    def token_counts(self, kinds: Sequence[TokenKind]) -> CountsByKind:
        """Counts the commoner tokens of some kinds among all the records, each kind only once."""
        if new := [each for each in dict.fromkeys(kinds) if each not in self._token_counts]:
            self._token_counts.update(zip(new, _count_tokens(self.partitions, new), strict=True))
        return {each: self._token_counts[each] for each in kinds}


def _count_tokens(indexes: Partitions[RecordIndex], kinds: list[TokenKind]) -> list[TokenCounts]:
    count = indexes.count

    def by_token(index: RecordIndex) -> Addressed[list[TokenCounts]]:
        # In one partition the vectors are wanted anyway, and their counts come with them.
        counted = [index.own_counts(kind, with_vectors=count == 1) for kind in kinds]
        owners = [hash_partitions(each.hashes, count) for each in counted]
        for to in range(count):
            yield (
                to,
                [x.take(np.flatnonzero(at == to)) for x, at in zip(counted, owners, strict=True)],
            )

    def commoner(pieces: list[list[TokenCounts]]) -> list[TokenCounts]:
        return [TokenCounts.summed(x).without_rarest() for x in zip(*pieces, strict=True)]

    found = indexes.map(by_token).shuffle(count).map(commoner).collect()
    return [TokenCounts.summed(x)._replace(total=x[0].total) for x in zip(*found, strict=True)]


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
        return cls(records, features, by_left_record(pieces, pieces.count).persist())

    @property
    def is_whole(self) -> bool:
        """Tells whether one task holds all the pairs and all the records."""
        return not self.records.is_split and self.similarities.count == 1

    @property
    def token_counts(self) -> CountsByKind:
        """Gives what any of the records need, apart from the others, to be compared as here."""
        return self.records.token_counts(token_kinds(self.features, self.records.schema))

    def gather(self, rows: Ints) -> RecordIndex:
        """Brings a few records to the driver, where any two of them can be compared."""
        return self.records.gather(rows).with_token_counts(self.token_counts)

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
    return Compared(
        records, features, similarities_of(records, pairs, features, progress).persist()
    )


def similarities_of(
    records: Indexed,
    pairs: Partitions[Pairs],
    features: Sequence[Feature],
    progress: Progress = unwatched,
) -> Partitions[Similarities]:
    watched = records.backend.watching(progress)
    counts = records.token_counts(token_kinds(features, records.schema) * records.is_split)

    def compared(held: Subset[RecordIndex], own: Pairs) -> Similarities:
        index = held.values.with_token_counts(counts)
        return replace(compare(index, own.among(held.rows), features, watched), pairs=own)

    return records.fetch(pairs.map(Pairs.rows)).join(pairs, compared)
