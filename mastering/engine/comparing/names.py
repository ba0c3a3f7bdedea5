"""Given names, which one person writes in several ways."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from mastering.engine.comparing.tokens import words
from mastering.engine.comparing.vectors import dots
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.preparing.lookups import Lookups

_NICKNAME = 0.85
_INITIAL = 0.65


def given_name_similarities(names: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Floats:
    """Of the first words: their edit similarity, or more for a nickname or a fitting initial."""
    encoded = pc.list_element(pc.split_pattern(names, " "), 0).dictionary_encode()
    codes, given = encoded.indices.to_numpy(), encoded.dictionary.to_numpy(zero_copy_only=False)
    left, right = codes[left], codes[right]
    edits = cpdist(given[left], given[right], scorer=OSA.normalized_similarity)

    formal = words(
        pa.array([" ".join([name, *lookups.formal_names(name)]) for name in given], pa.string())
    )[0]
    is_nickname = dots(formal, left, formal, right) > 0
    initials, is_initial = given.astype("U1"), given.astype("U1") == given
    fits_initial = (initials[left] == initials[right]) & (is_initial[left] | is_initial[right])
    best: Floats = np.max([edits, _NICKNAME * is_nickname, _INITIAL * fits_initial], axis=0)
    return best
