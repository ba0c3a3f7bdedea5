"""Computes edit similarity, over many pairs of texts at once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, JaroWinkler
from rapidfuzz.process import cpdist

from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.kernels.texts import short_edit_similarities

_BATCH_PAIRS = 8_192


def edit_similarities(texts: pa.Array, left: Ints, right: Ints) -> Floats:
    """Gives 1 less the share of characters to insert, drop, change or swap with a neighbour."""
    similarities = short_edit_similarities(texts, left, right)
    # RapidFuzz takes any text, but only as a Python string, which costs more than comparing it.
    others = np.flatnonzero(np.isnan(similarities))
    # Small batches stay in the processor's cache, and let other threads have their turn.
    for start in range(0, len(others), _BATCH_PAIRS):
        at = others[start : start + _BATCH_PAIRS]
        sides = (texts.take(each[at]).to_numpy(zero_copy_only=False) for each in (left, right))
        similarities[at] = cpdist(*sides, scorer=OSA.normalized_similarity)
    return similarities


def jaro_winkler_similarities(texts: pa.Array, left: Ints, right: Ints) -> Floats:
    strings = texts.to_numpy(zero_copy_only=False)
    return cpdist(strings[left], strings[right], scorer=JaroWinkler.normalized_similarity)


def without(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern, "")
