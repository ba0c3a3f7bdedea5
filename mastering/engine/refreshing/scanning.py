"""Passes over all the pairs, a slice at a time. Fresh memory for whole copies takes longer."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.pairs import Pairs, split_keys

_PAIRS_A_SLICE = 1 << 15
_Item = TypeVar("_Item", bound=np.generic)


def ends_by(table: NDArray[_Item], pairs: Pairs) -> Iterator[tuple[NDArray[_Item], NDArray[_Item]]]:
    """What a table by record has for the left and the right ends of each slice."""
    for start in range(0, max(len(pairs), 1), _PAIRS_A_SLICE):
        left, right = split_keys(pairs.keys[start : start + _PAIRS_A_SLICE])
        yield table.take(left), table.take(right)


def places_inside(is_member: Mask, pairs: Pairs) -> Ints:
    return np.flatnonzero(np.concatenate([x & y for x, y in ends_by(is_member, pairs)]))


def places_touching(is_member: Mask, pairs: Pairs) -> Ints:
    return np.flatnonzero(np.concatenate([x | y for x, y in ends_by(is_member, pairs)]))
