"""Applies the one-to-one constraint to competing pairs in different partitions.

A pair has a side at each of its records. The sides of one record are in one partition, and in each
pass every side tells its twin what it has kept.
"""

from typing import NamedTuple

import numpy as np

from mastering.engine.backends.dataset import Layout
from mastering.engine.backends.partitions import Addressed, Partitions
from mastering.engine.backends.shuffles import hash_partitions
from mastering.engine.core.arrays import Floats, Ints, by_place, ranks
from mastering.engine.core.odds import expit
from mastering.engine.core.pairs import Pairs, Scored, directed_keys, split_keys
from mastering.engine.learning.one_to_one import PASSES, discounted, kept_shares, odds_of


class _Sides(NamedTuple):
    keys: Ints
    """The keys have a side's own record on the left, and are in rising order."""
    log_odds: Floats
    twins_kept: Floats

    @classmethod
    def concat(cls, parts: list["_Sides"]) -> "_Sides":
        nothing = cls(np.empty(0, np.int64), np.empty(0), np.empty(0))
        keys, *others = map(np.concatenate, zip(nothing, *parts, strict=True))
        order = np.argsort(keys)
        return cls(keys[order], *(each[order] for each in others))

    def by_own_record(self, count: int) -> Addressed["_Sides"]:
        for to, at in by_place(hash_partitions(split_keys(self.keys)[0], count)):
            yield to, _Sides(self.keys[at], self.log_odds[at], self.twins_kept[at])

    def twins(self, kept: Floats) -> "_Sides":
        return _Sides(directed_keys(*split_keys(self.keys)[::-1]), self.log_odds, kept)


def constrained_scores(log_odds: Partitions[Scored], layout: Layout) -> Partitions[Scored]:
    """Turns log-odds into the scores that `Competition` gives in one partition."""
    is_limited = np.array([each.one_per_cluster for each in layout.schema.sources])
    if not is_limited[np.flatnonzero(layout.source_sizes)].any():
        return log_odds.map(lambda own: Scored(own.pairs, expit(own.scores)))
    count = log_odds.count

    def both_sides(own: Scored) -> Addressed[_Sides]:
        lefts = _Sides(own.pairs.keys, own.scores, np.ones(len(own.scores)))
        return (*lefts.by_own_record(count), *lefts.twins(lefts.twins_kept).by_own_record(count))

    def kept(sides: _Sides) -> Floats:
        own, other = split_keys(sides.keys)
        sources = layout.source_of(other)
        contest = ranks(own * len(is_limited) + sources)
        claims = odds_of(sides.log_odds) * sides.twins_kept
        # Sums round by their order, which on one machine has the left sides first.
        order, shares = np.argsort(own > other, kind="stable"), np.empty(len(own))
        shares[order] = kept_shares(contest[order], claims[order], is_limited[sources[order]])
        return shares

    def scores(before: _Sides, after: _Sides) -> Scored:
        own, other = split_keys(after.keys)
        discounts = np.log(kept(before) * after.twins_kept)
        everything = Scored(Pairs(after.keys), expit(discounted(after.log_odds, discounts)))
        return everything.take(np.flatnonzero(own < other))

    after = before = log_odds.map(both_sides).shuffle(count).map(_Sides.concat)
    for _ in range(PASSES):
        told = after.map(lambda sides: sides.twins(kept(sides)).by_own_record(count))
        before, after = after, told.shuffle(count).map(_Sides.concat)
    return before.join(after, scores)
