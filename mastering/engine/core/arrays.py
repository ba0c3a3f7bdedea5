"""Names the array types, and holds the few array operations that several stages use."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mastering.engine.kernels.integers import numbered, order_by_group
from mastering.engine.kernels.integers import offsets_for as offsets_for
from mastering.engine.kernels.integers import places_within as places_within
from mastering.engine.kernels.integers import ranges as ranges

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def distinct(values: Ints) -> Ints:
    """Sorts the distinct values, which is several times quicker than `np.unique`'s hashing."""
    if (values[1:] > values[:-1]).all():
        return values
    ordered = np.sort(values)
    is_new = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    return ordered.compress(is_new)


def renumber(values: Ints) -> Ints:
    """Numbers the distinct values from 0, in order of first appearance."""
    return numbered(values)[0].astype(np.int64)


def ranks(values: Ints) -> Ints:
    """Numbers the distinct values, which are 0 and up, from 0 in rising order."""
    place_bits = len(values).bit_length()
    if int(values.max(initial=0)).bit_length() + place_bits > 63:
        return np.unique(values, return_inverse=True)[1]
    # Sorting values with their places attached is far quicker than hashing them, or `argsort`.
    ordered = np.sort(values.astype(np.int64) << place_bits | np.arange(len(values)))
    numbers = np.empty(len(values), np.int64)
    is_new = np.diff(ordered >> place_bits, prepend=-1) != 0
    numbers[ordered & ((1 << place_bits) - 1)] = np.cumsum(is_new) - 1
    return numbers


def narrowed(values: Ints) -> Ints:
    """Casts the values to 32 bits, if they fit."""
    fits = values.max(initial=0) <= np.iinfo(np.int32).max
    return values.astype(np.int32, copy=False) if fits else values


def repeated_rows(counts: Ints) -> Ints:
    """Repeats each row's number as many times as its count."""
    if counts.max(initial=0) <= 1:
        return np.flatnonzero(counts > 0)
    return np.repeat(np.arange(len(counts)), counts)


def slices_by_cost(costs: Ints, limit: int) -> Iterator[slice]:
    """Cuts a sequence into runs that each cost about `limit`."""
    batch = (np.cumsum(costs) - costs) // limit
    starts = np.flatnonzero(np.diff(batch, prepend=-1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(costs)], strict=False):
        yield slice(start, stop)


def by_place(places: Ints) -> Iterator[tuple[int, Ints]]:
    """Yields each place that occurs, and the positions where it does, in rising order."""
    order, offsets = order_by_group(places, int(places.max(initial=-1)) + 1)
    for place in np.flatnonzero(np.diff(offsets)).tolist():
        yield place, order[offsets[place] : offsets[place + 1]]


def places_in(rows: Ints, wanted: Ints) -> Ints:
    """Finds each wanted row among some rising rows. A missing one gets a place past them."""
    if are_all(rows):
        return wanted
    return renumber(np.concatenate([rows, wanted]))[len(rows) :]


def are_all(rows: Ints) -> bool:
    """Tells whether rows in rising order are 0, 1, 2 and so on, with none left out."""
    return bool(len(rows) and rows[-1] == len(rows) - 1)


def first_positions(group_of: Ints) -> Ints:
    """Gives each item the position of the first of its group. Groups are numbered from 0."""
    firsts = np.full(int(group_of.max(initial=-1)) + 1, len(group_of))
    np.minimum.at(firsts, group_of, np.arange(len(group_of)))
    return firsts[group_of]
