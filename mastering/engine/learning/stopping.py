"""Tells how much the latest answers changed the clusters, and so when more are of little use."""

from typing import NamedTuple, Self

import numpy as np

from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import directed_keys, split_keys

LATEST_ANSWERS = 10
FEWEST_ANSWERS = 30
"""Training holds its first answers back, so before this many a small change proves nothing."""

_SETTLED_SHARE = 0.005


class Headway(NamedTuple):
    answers: int
    clustered: int
    """Counts the records that have a duplicate, among all or in large data's sample."""
    moved: int
    """Counts the records that the latest answers took from one cluster to another."""

    @property
    def latest(self) -> int:
        return min(self.answers, LATEST_ANSWERS)

    @property
    def is_early(self) -> bool:
        return self.answers < FEWEST_ANSWERS

    @property
    def is_settled(self) -> bool:
        return not self.is_early and self.moved <= _SETTLED_SHARE * self.clustered

    @property
    def goal(self) -> int:
        """Gives the number of answers at which to look again."""
        if self.is_settled:
            return self.answers
        return max(FEWEST_ANSWERS, (self.answers // LATEST_ANSWERS + 1) * LATEST_ANSWERS)

    @classmethod
    def between(cls, before: Ints, after: Ints, answers: int) -> Self:
        """Takes each record's cluster before the latest answers, and after them."""
        has_duplicate = (np.bincount(before)[before] > 1) | (np.bincount(after)[after] > 1)
        return cls(answers, int(has_duplicate.sum()), _records_moved(before, after))


def _records_moved(before: Ints, after: Ints) -> int:
    """Counts the records that left their cluster, which lives on in its largest part."""
    keys, overlaps = np.unique(directed_keys(before, after), return_counts=True)
    staying = np.argsort(-overlaps, kind="stable")
    for clusters in split_keys(keys):
        staying = staying[np.sort(np.unique(clusters[staying], return_index=True)[1])]
    return len(before) - int(overlaps[staying].sum())
