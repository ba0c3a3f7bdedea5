"""Tells how one clustering differs from an earlier one."""

from enum import StrEnum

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


def ids_affected(before: pa.Array, after: pa.Array) -> pa.Array:
    """Gives the ids that a record has left or joined, given each record's two, or null for none."""
    has_moved = pc.not_equal(before, after).fill_null(True)
    return (
        pa.concat_arrays([before.filter(has_moved), after.filter(has_moved)]).unique().drop_null()
    )


def near_changes(before: pa.Array, after: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Keeps the two ids of the records of the clusters that may have changed."""
    is_near = pc.is_in(after, ids_affected(before, after))
    return before.filter(is_near), after.filter(is_near)
