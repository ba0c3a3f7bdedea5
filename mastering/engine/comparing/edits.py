"""Computes edit similarity, over many pairs of texts at once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, JaroWinkler
from rapidfuzz.process import cpdist

from mastering.engine.core.arrays import Floats, Ints

_BATCH_PAIRS = 8_192


def edit_similarities(texts: pa.Array, left: Ints, right: Ints) -> Floats:
    """Gives 1 less the share of characters to insert, drop, change or swap with a neighbour."""
    strings, differing = texts.to_numpy(zero_copy_only=False), np.flatnonzero(left != right)
    similarities = np.ones(len(left), np.float32)
    # Small batches stay in the processor's cache, and let other threads have their turn.
    for start in range(0, len(differing), _BATCH_PAIRS):
        at = differing[start : start + _BATCH_PAIRS]
        sides = (strings[each[at]].tolist() for each in (left, right))
        similarities[at] = cpdist(*sides, scorer=OSA.normalized_similarity)
    return similarities


def jaro_winkler_similarities(texts: pa.Array, left: Ints, right: Ints) -> Floats:
    strings = texts.to_numpy(zero_copy_only=False)
    return cpdist(strings[left], strings[right], scorer=JaroWinkler.normalized_similarity)


def without(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern, "")
