"""Chooses questions about whole merges, where one answer settles many pairs.

Both kinds look at the groups that the scores make by themselves, before any match is applied.
"""

from collections.abc import Iterator

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, distinct
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import Pairs, pair_keys, split_keys

_FEWEST_AT_STAKE = 50
_WORTH_ASKING = 0.001


def doubtful_merges(
    pairs: Pairs, scores: Floats, cluster_of: Ints, answered: Pairs
) -> Iterator[int]:
    """Yields the best pair of each two clusters, first where most pairs hang on most doubt."""
    left, right = cluster_of[pairs.left], cluster_of[pairs.right]
    between = np.flatnonzero(left != right)
    merges = pair_keys(left[between], right[between])
    scores = scores[between]
    hopeful = Pairs(distinct(merges[scores > _WORTH_ASKING]))
    hopeful -= Pairs.of(cluster_of[answered.left], cluster_of[answered.right])
    merge = hopeful.find(Pairs(merges))
    between, scores, merge = between[merge >= 0], scores[merge >= 0], merge[merge >= 0]
    mean = np.bincount(merge, scores) / np.bincount(merge)
    sizes = np.bincount(cluster_of)
    stake = sizes[hopeful.left] * sizes[hopeful.right] * mean * (1 - mean)
    best = between[_highest_of_each(merge, scores)]
    yield from pairs.keys[best[np.argsort(-stake, kind="stable")]].tolist()


def unconfirmed_merges(
    pairs: Pairs, scores: Floats, group_of: Ints, answers: Constraints
) -> Iterator[int]:
    """Yields the two most typical records of each two large groups that a match joins.

    The match may be about a stray record in the wrong group, and say nothing of the others.
    """
    matches, sizes = answers.matches, np.bincount(group_of)
    left, right = group_of[matches.left], group_of[matches.right]
    is_large = (left != right) & (sizes[left] * sizes[right] >= _FEWEST_AT_STAKE)
    if not is_large.any():
        return
    inside = scores * pairs.share(group_of)
    ties: Floats = np.add(
        *(np.bincount(x, inside, len(group_of)) for x in (pairs.left, pairs.right))
    )
    is_typical = ties >= (np.bincount(group_of, ties) / sizes)[group_of]
    confirms = is_typical[matches.left] & is_typical[matches.right]
    refusals = answers.distincts | answers.unsure
    waiting = Pairs.of(left[is_large], right[is_large]) - Pairs.of(left[confirms], right[confirms])
    waiting -= Pairs.of(group_of[refusals.left], group_of[refusals.right])
    stake = sizes[waiting.left] * sizes[waiting.right]
    one, other = split_keys(waiting.keys[np.argsort(-stake, kind="stable")])
    centre = _highest_of_each(group_of, ties)
    yield from pair_keys(centre[one], centre[other]).tolist()


def _highest_of_each(groups: Ints, values: Floats) -> Ints:
    """Gives the position of each group's highest value. Groups are numbered from 0."""
    count = int(groups.max(initial=-1)) + 1
    highest, positions = np.zeros(count, values.dtype), np.zeros(count, int)
    np.maximum.at(highest, groups, values)
    at = np.flatnonzero(values == highest[groups])
    np.maximum.at(positions, groups[at], at)
    return positions
