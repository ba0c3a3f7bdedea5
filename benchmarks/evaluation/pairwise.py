"""Gives pairwise precision and recall over all records, so a pair lost in blocking is a miss."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import Pairs


class Accuracy(NamedTuple):
    precision: float
    recall: float
    f1: float


def pairwise_accuracy(found: Sequence[Hashable], truth: Sequence[Hashable]) -> Accuracy:
    """Scores a clustering. Both arguments name the group of each record, in the same order."""
    right = _pairs_within(zip(found, truth, strict=True))
    claimed, real = _pairs_within(found), _pairs_within(truth)
    return Accuracy(
        precision=right / claimed if claimed else 1.0,
        recall=right / real if real else 1.0,
        f1=2 * right / (claimed + real) if claimed + real else 1.0,
    )


def share_kept_by_chains(pairs: Pairs, truth: Ints) -> float:
    """Gives the share of true pairs that blocking keeps, directly or by a chain of true pairs."""
    linked = Pairs(pairs.keys[pairs.share(truth)]).components(len(truth))
    return pairwise_accuracy(linked.tolist(), truth.tolist()).recall


def _pairs_within(groups: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) for size in Counter(groups).values()) // 2
