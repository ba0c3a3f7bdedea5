"""Compares amounts and coordinates as numbers, and not as text."""

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.preparing.numbers import kilometres_apart, points_in_space

_DOORSTEP_KM = 0.05
_CONTINENT_KM = 3_000
_TINY = 1e-12


def ratios(numbers: pa.Array, left: Ints, right: Ints) -> Floats:
    """Divides the smaller amount by the larger, whatever their signs."""
    amounts = np.abs(numbers.cast(pa.float64()).to_numpy()) + _TINY
    first, second = amounts[left], amounts[right]
    ratio: Floats = np.minimum(first, second) / np.maximum(first, second)
    return ratio


def place_closeness(coordinates: pa.Array, left: Ints, right: Ints) -> Floats:
    """Tells how close two places are.

    A value with one coordinate can only be equal to another, or not.
    """
    points = points_in_space(coordinates)
    close = closeness(kilometres_apart(points[left], points[right]), _DOORSTEP_KM, _CONTINENT_KM)
    return np.where(np.isnan(close), left == right, close)


def closeness(distances: Floats, unit: float, farthest: float) -> Floats:
    """Turns distances into closeness, from 1 down to 0.

    Beyond a `unit`, each doubling of the distance costs the same.
    """
    close: Floats = (1 - np.log1p(distances / unit) / np.log1p(farthest / unit)).clip(min=0)
    return close
