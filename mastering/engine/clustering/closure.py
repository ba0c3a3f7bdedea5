"""Finds the pairs of records that are connected only through others, and so have no score yet."""

import numpy as np

from mastering.engine.core.arrays import Ints, places_within, ranges
from mastering.engine.core.hashes import hashed_fractions
from mastering.engine.core.pairs import Pairs, directed_keys

_MOST_STEPS = 12


def unscored_within(group_of: Ints, scored: Pairs, seed: int) -> Pairs:
    """Gives all such pairs in groups of up to 25. In larger ones each record meets 24 at random."""
    sizes = np.bincount(group_of + 1)
    is_inside = scored.share(group_of) & scored.touch(group_of >= 0)
    inside = group_of[Pairs(scored.keys[is_inside]).left]
    is_open = 2 * np.bincount(inside + 1, minlength=len(sizes)) < sizes * (sizes - 1)
    members: Ints = np.flatnonzero(is_open[group_of + 1] & (group_of >= 0))
    drawn: Ints = (hashed_fractions(places_within(group_of[members]), seed) * 2**30).astype(
        np.int64
    )
    members = members[np.argsort(directed_keys(group_of[members], drawn), kind="stable")]
    groups = group_of[members]
    sizes, starts = np.bincount(groups)[groups], np.searchsorted(groups, groups)
    # Each record meets the next few around its group's circle.
    place, step = ranges(np.ones(len(members), int), np.minimum(sizes // 2, _MOST_STEPS))
    other = (starts[place] + (place - starts[place] + step) % sizes[place]).astype(int)
    return Pairs.of(members[place], members[other]) - scored
