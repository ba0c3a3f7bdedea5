"""Counts pairs. The counts can be pooled over runs, and are quick for millions of records."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mastering.engine.core.arrays import Ints, ranks
from mastering.engine.core.pairs import directed_keys


class PairCounts(NamedTuple):
    records: int
    right: int
    claimed: int
    real: int

    @classmethod
    def of(cls, found: Ints, truth: Ints) -> Self:
        """Counts pairs.

        Both arguments number the group of each record from 0, in the same order.
        """
        both = directed_keys(found, truth)
        return cls(len(truth), _pairs_within(both), _pairs_within(found), _pairs_within(truth))

    @classmethod
    def pooled(cls, parts: Sequence["PairCounts"]) -> Self:
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def precision(self) -> float:
        return self.right / self.claimed if self.claimed else 1.0

    @property
    def recall(self) -> float:
        return self.right / self.real if self.real else 1.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.claimed + self.real) if self.claimed + self.real else 1.0

    @property
    def errors(self) -> int:
        """Counts the false pairs and the missed ones together."""
        return self.claimed + self.real - 2 * self.right

    @property
    def false_per_thousand(self) -> float:
        """Counts the false pairs that were claimed for each thousand records."""
        return 1_000 * (self.claimed - self.right) / max(self.records, 1)


def _pairs_within(group_of: Ints) -> int:
    sizes = np.bincount(ranks(group_of))
    return int((sizes * (sizes - 1)).sum() // 2)
