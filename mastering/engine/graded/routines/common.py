"""Holds what the routines share.

Ours give a blank 50, alike values more and unlike ones 40 at most.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from doublemetaphone import doublemetaphone
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.values import codes_of
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import blank_to_null

BLANK = 50
UNLIKE = range(41)
ALIKE_BY_SPELLING = range(60, 100)


def first_that_holds(reasons: dict[int, Mask], otherwise: Floats | Ints | int) -> Floats:
    """Gives the score of the first reason that holds. Each reason is keyed by its score."""
    return np.select([*reasons.values()], [*reasons], otherwise).astype(float)


def unlike(similarities: Floats) -> Floats:
    return similarities * UNLIKE[-1]


def same(keys: pa.Array, left: Ints, right: Ints) -> Mask:
    """Tells where two keys are equal. An empty key equals nothing."""
    codes = codes_of(blank_to_null(keys))
    equal: Mask = (codes[left] == codes[right]) & (codes[left] >= 0)
    return equal


def same_but_for_spaces(texts: pa.Array, left: Ints, right: Ints) -> Mask:
    return same(pc.replace_substring(texts, " ", ""), left, right)


def sound_alike(texts: pa.Array, left: Ints, right: Ints) -> Mask:
    """Compares by Double Metaphone, which knows only Latin letters."""
    sounds = [doublemetaphone(text)[0] if text.isascii() else "" for text in texts.to_pylist()]
    return same(pa.array(sounds, pa.string()), left, right)


def edits(texts: pa.Array, left: Ints, right: Ints) -> Ints:
    """Counts the characters to insert, drop, change or swap with a neighbour."""
    strings = texts.to_numpy(zero_copy_only=False)
    return cpdist(strings[left], strings[right], scorer=OSA.distance, dtype=np.int32)


def lengths(texts: pa.Array) -> Ints:
    counts: Ints = pc.utf8_length(texts).to_numpy()
    return counts


def spelling_scores(texts: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Floats:
    similarities = edit_similarities(texts, left, right)
    percent = np.round(100 * similarities).clip(max=ALIKE_BY_SPELLING[-1])
    return np.where(percent >= ALIKE_BY_SPELLING[0], percent, unlike(similarities))
