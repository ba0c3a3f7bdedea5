"""Edit similarity, over many pairs of texts at once."""

import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, JaroWinkler
from rapidfuzz.process import cpdist

from mastering.engine.core.arrays import Floats, Ints


def edit_similarities(texts: pa.Array, left: Ints, right: Ints) -> Floats:
    """1 less the share of characters to insert, drop, change or swap with a neighbour."""
    strings = texts.to_numpy(zero_copy_only=False)
    return cpdist(strings[left], strings[right], scorer=OSA.normalized_similarity)


def jaro_winkler_similarities(texts: pa.Array, left: Ints, right: Ints) -> Floats:
    strings = texts.to_numpy(zero_copy_only=False)
    return cpdist(strings[left], strings[right], scorer=JaroWinkler.normalized_similarity)


def without(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern, "")
