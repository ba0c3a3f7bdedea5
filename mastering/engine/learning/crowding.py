"""Measures crowding: a pair's nearness means little where other records are just as near.

A pair's lead is how much more alike a record is to its partner than to any other of that source.
Each record's two best similarities are all that this takes, so they travel in place of its pairs.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.shuffles import coalesced, exchange
from mastering.engine.comparing.similarities import WHOLE_RECORD, Feature, Similarities
from mastering.engine.comparing.stage import Compared
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.measures import Measure
from mastering.engine.core.records import Records


def with_leads(features: Iterable[Feature]) -> list[Feature]:
    """Picks the features in which a pair can lead, which are those of the whole record."""
    return [x for x in features if x.attribute is None and x.measure is not Measure.LEVEL]


class BestMatches(NamedTuple):
    """Holds each feature's best and second best value, for each record and each source."""

    values: dict[Feature, Floats]

    @classmethod
    def of(
        cls, similarities: Similarities, rows: Ints, source_of: Callable[[Ints], Ints], sources: int
    ) -> "BestMatches":
        """Takes a run of rows, and all the pairs that have one of them."""
        pairs, size = similarities.pairs, len(rows) * sources
        own, other = np.append(pairs.left, pairs.right), np.append(pairs.right, pairs.left)
        contest = (own - rows[:1].sum()) * sources + source_of(other)
        is_here = (contest >= 0) & (contest < size)
        contest = contest[is_here]

        def two_best(feature: Feature) -> Floats:
            values = np.tile(np.nan_to_num(similarities.values[feature]), 2)[is_here]
            best, second = np.zeros((2, size), values.dtype)
            np.maximum.at(best, contest, values)
            is_best = values == best[contest]
            np.maximum.at(second, contest[~is_best], values[~is_best])
            tied = np.bincount(contest[is_best], minlength=size) > 1
            second[tied] = best[tied]
            return np.stack([best, second], axis=1).reshape(len(rows), sources, 2)

        return cls({each: two_best(each) for each in with_leads(similarities.values)})

    @classmethod
    def among(cls, records: Records, similarities: Similarities) -> "BestMatches":
        """Takes all the pairs of some records."""
        if similarities.is_lean:
            return cls({})
        rows, sources = np.arange(len(records)), len(records.schema.sources)
        return cls.of(similarities, rows, records.source_of.take, sources)

    @classmethod
    def concat(cls, parts: Sequence["BestMatches"]) -> "BestMatches":
        return cls({x: np.concatenate([each.values[x] for each in parts]) for x in parts[0].values})

    def take(self, positions: Ints) -> "BestMatches":
        return BestMatches({feature: each[positions] for feature, each in self.values.items()})

    def leads(self, records: Records, similarities: Similarities, feature: Feature) -> Floats:
        """Gives two rows: each pair's lead as its left record sees it, and as its right does."""
        ends = np.stack([similarities.pairs.left, similarities.pairs.right])
        two_best = self.values[feature][ends, records.source_of[ends[::-1]]]
        best, second = two_best[..., 0], two_best[..., 1]
        values = np.nan_to_num(similarities.values[feature])
        leads: Floats = values - np.where(values == best, second, best)
        return leads


def leads_of(records: Records, similarities: Similarities, best: BestMatches) -> Floats | None:
    """Gives each pair the better lead of its two records, if whole records are compared."""
    if similarities.is_lean:
        return None
    leads: Floats = best.leads(records, similarities, WHOLE_RECORD).max(axis=0)
    return leads


def best_matches(compared: Compared) -> Dataset[BestMatches] | None:
    """Finds each record's best matches, unless whole records go uncompared."""
    records, layout = compared.records, compared.records.layout
    features, sources = with_leads(compared.features), len(layout.source_sizes)
    if not features:
        return None

    def to_both_ends(own: Similarities) -> tuple[Similarities, Ints]:
        left, right = layout.partition_of(own.pairs.left), layout.partition_of(own.pairs.right)
        twice = np.flatnonzero(left != right)
        few = Similarities(own.pairs, {each: own.values[each] for each in features})
        return few.take(np.append(np.arange(len(left)), twice)), np.append(left, right[twice])

    if records.is_split:
        pairs = exchange(compared.similarities.map(to_both_ends), layout.count)
    else:
        pairs = coalesced(compared.similarities)
    found = records.beside(pairs).map_with_rows(
        lambda rows, own: BestMatches.of(own, rows, layout.source_of, sources)
    )
    return found.persist()
