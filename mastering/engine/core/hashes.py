"""Hashes many texts at once. Arrow's last only for one call, and these are stored."""

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Floats, Ints, ranges

_TEXTS_AT_ONCE = 50_000  # the work takes some 30 bytes for each of theirs


def hashes(texts: pa.Array) -> Ints:
    """Hashes each text, by mixing the sum of its bytes times a factor for their places.

    There may be no nulls.
    """
    if len(texts) > _TEXTS_AT_ONCE:
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        return np.concatenate([hashes(texts.slice(x, _TEXTS_AT_ONCE)) for x in starts])
    texts = texts.cast(pa.large_binary())
    offsets = np.frombuffer(texts.buffers()[1], np.int64)[texts.offset :][: len(texts) + 1]
    lengths = np.diff(offsets)
    _, places = ranges(np.zeros_like(lengths), lengths)
    data = np.frombuffer(texts.buffers()[2], np.uint8)[offsets[0] : offsets[-1]]
    factors = mixed(np.arange(lengths.max(initial=0)) + 1) | 1
    sums = np.concatenate([[0], np.cumsum(data * factors[places])])
    return mixed(np.diff(sums[offsets - offsets[0]]) + lengths)


def mixed(numbers: Ints) -> Ints:
    """Applies splitMix64's last step, after which every bit depends on all the others."""
    bits = numbers.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits.astype(np.int64)


def hashed_fractions(numbers: Ints, seed: int) -> Floats:
    """Hashes each number to a fraction from 0 to 1, which depends only on it and the seed."""
    salt = mixed(np.array([seed + 1]))
    drawn: Floats = (mixed(numbers + salt).astype(np.uint64) >> np.uint64(11)) / 2.0**53
    return drawn
