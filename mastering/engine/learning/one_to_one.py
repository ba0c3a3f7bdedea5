"""Applies the one-to-one constraint: a record matches at most one of a source's records.

A pair's competitors are the other pairs that join one of its records to the same source.
"""

from functools import cached_property

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.odds import expit
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records

PASSES = 6
_SUREST = 30


class Competition:
    """Sets pairs against their competitors.

    Each result has two rows: as the left record sees the pair, and as the right one does.
    """

    def __init__(self, records: Records, pairs: Pairs) -> None:
        self._records, self._pairs = records, pairs
        self._contests = len(records) * len(records.schema.sources)

    @cached_property
    def _contest(self) -> Ints:
        own = np.stack([self._pairs.left, self._pairs.right])
        contest: Ints = own * len(self._records.schema.sources) + self._records.source_of[own[::-1]]
        return contest

    @cached_property
    def _has_one_winner(self) -> Mask:
        others: Ints = np.stack([self._pairs.right, self._pairs.left])
        return self._records.one_per_cluster[others]

    def scores(self, log_odds: Floats) -> Floats:
        scores: Floats = expit(self.constrained(log_odds))
        return scores

    def constrained(self, log_odds: Floats) -> Floats:
        """Gives the log-odds that are left under the one-to-one constraint."""
        if not self._records.one_per_cluster.any():
            return log_odds
        return discounted(log_odds, self.discounts(log_odds))

    def discounts(self, log_odds: Floats) -> Floats:
        """Divides each pair's odds by its competitors' plus 1, where only one can be a match.

        A competitor whose other record is spoken for counts for less, so the sharing is repeated
        until that news has spread. This is belief propagation for a matching.
        """
        if not self._records.one_per_cluster.any():
            return np.zeros(len(log_odds))
        odds = odds_of(log_odds)
        kept: Floats = np.ones(self._contest.shape)
        for _ in range(PASSES):
            kept = kept_shares(self._contest, odds * kept[::-1], self._has_one_winner)
        discounts: Floats = np.log(kept[0] * kept[1])
        return discounts


def odds_of(log_odds: Floats) -> Floats:
    odds: Floats = np.exp(log_odds.astype(np.float64).clip(-_SUREST, _SUREST))
    return odds


def kept_shares(contest: Ints, claims: Floats, has_one_winner: Mask) -> Floats:
    """Tells what is left of each claim beside the others in its contest."""
    totals = np.bincount(contest.ravel(), claims.ravel())
    kept: Floats = 1 / (1 + (totals[contest] - claims).clip(min=0) * has_one_winner)
    return kept


def discounted(log_odds: Floats, discounts: Floats) -> Floats:
    shared: Floats = log_odds.clip(-_SUREST, _SUREST) + discounts
    return shared
