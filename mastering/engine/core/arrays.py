"""Names for the array types, and the few array moves that several stages make."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def distinct(values: Ints) -> Ints:
    """Sorted distinct values; sorting is several times quicker than `np.unique`'s hashing."""
    ordered = np.sort(values)
    return ordered[np.flatnonzero(np.diff(ordered, prepend=ordered[:1] - 1))]


def renumber(values: Ints) -> Ints:
    """Number the distinct values from 0, in order of first appearance."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def slices_by_cost(costs: Ints, limit: int) -> Iterator[slice]:
    """Cut a sequence into runs that each cost about `limit`."""
    batch = (np.cumsum(costs) - costs) // limit
    starts = np.flatnonzero(np.diff(batch, prepend=-1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(costs)], strict=False):
        yield slice(start, stop)


def ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Many ranges laid end to end: which range each number is from, and the number."""
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (starts - (np.cumsum(counts) - counts))[which]
