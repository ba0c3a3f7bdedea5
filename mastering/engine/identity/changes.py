"""Tells how one clustering differs from an earlier one."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import directed_keys, split_keys


class Change(StrEnum):
    MERGED = "merged"
    """The cluster holds two or more earlier clusters, whole."""
    SPLIT = "split"
    """The cluster is a part of one earlier cluster."""
    MOVED = "moved"
    """The cluster has records of several earlier ones, and not all of them."""
    NEW = "new"
    """The cluster has new records, alone or with one whole earlier cluster."""
    UNCHANGED = "unchanged"


def changes(before: Ints, after: Ints) -> pa.Array:
    """Gives a `Change` for each later cluster. `before` is -1 for a new record."""
    known, sizes = before >= 0, np.bincount(after)
    keys, overlaps = np.unique(directed_keys(before[known], after[known]), return_counts=True)
    old, new = split_keys(keys)
    parents = np.bincount(new, minlength=len(sizes))
    is_partial = np.bincount(new, overlaps < np.bincount(before[known])[old], len(sizes)) > 0
    has_new = np.bincount(after, ~known) > 0
    tests = [(parents > 1) & ~is_partial, (parents == 1) & is_partial, is_partial, has_new]
    return pa.array([*Change]).take(np.select(tests, range(len(tests)), len(tests)))


class Moves(NamedTuple):
    """Holds the earlier id, or null, and the later one of each record of some whole clusters."""

    before: pa.Array
    after: pa.Array

    def affected_ids(self) -> pa.Array:
        """Gives the ids that a record has left or joined."""
        has_moved = pc.not_equal(self.before, self.after).fill_null(True)
        return pa.concat_arrays([each.filter(has_moved) for each in self]).unique().drop_null()

    def of_changed_clusters(self) -> "Moves":
        is_changed = pc.is_in(self.after, self.affected_ids())
        return Moves(*(each.filter(is_changed) for each in self))
