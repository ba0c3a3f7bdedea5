"""Hashes many texts at once. Arrow's last only for one call, and these are stored."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.kernels.integers import mixed as mixed
from mastering.engine.kernels.texts import weighted_sums


def hashes(texts: pa.Array) -> Ints:
    """Hashes each text, by mixing the sum of its bytes times a factor for their places.

    There may be no nulls.
    """
    lengths = pc.binary_length(texts).to_numpy()
    factors = mixed(np.arange(lengths.max(initial=0)) + 1) | 1
    return mixed(weighted_sums(texts, factors) + lengths)


def hashed_fractions(numbers: Ints, seed: int) -> Floats:
    """Hashes each number to a fraction from 0 to 1, which depends only on it and the seed."""
    salt = mixed(np.array([seed + 1]))
    drawn: Floats = (mixed(numbers + salt).view(np.uint64) >> np.uint64(11)) / 2.0**53
    return drawn
