"""Compares numbers and codes, alone or in a text, which tell one firm or model from the next."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.comparing.index import Column
from mastering.engine.comparing.levels import CONTAINED_SHARE, TOKEN_CUTS, Level, at_least, cut
from mastering.engine.comparing.tokens import words
from mastering.engine.comparing.vectors import containments, cosines, dots
from mastering.engine.core.arrays import Floats, Ints

# Roman numerals count. In an address 3C and 3D are two numbers, but 16GB and 16 GB are one.
_OF_A_TEXT = r"(\d+|\b(?:I{1,3}|IV|VI{1,3}|IX|XI{1,3})\b)|."
_OF_AN_ADDRESS = r"(\w*\d\w*)|."
_SHORTEST_PART = 8
_SIMILARITY_AT = {Level.CONTAINED: 0.7, Level.CLOSE: 0.9, Level.EQUAL: 1}


def registration_levels(numbers: pa.Array, left: Ints, right: Ints) -> Ints:
    """Compares numbers from a register, which are unrelated however many digits they share.

    The exceptions are one typo, by which valid check digits never differ, and a longer form of the
    same number, as a French VAT number is of its SIREN.
    """
    lengths = pc.utf8_length(numbers).to_numpy()
    shorter, longer = (x(lengths[left], lengths[right]) for x in (np.minimum, np.maximum))
    edits = ((1 - edit_similarities(numbers, left, right)) * longer).round()
    is_part = (edits == longer - shorter) & (shorter >= _SHORTEST_PART)
    is_typo = (edits == 1) & (longer >= _SHORTEST_PART)
    levels = [Level.EQUAL, Level.CLOSE, Level.CONTAINED]
    return np.select([edits == 0, is_typo, is_part], levels, Level.DIFFERENT)


def registration_similarities(numbers: pa.Array, left: Ints, right: Ints) -> Floats:
    """Gives the levels on a scale from 0 to 1, which a regression can weigh."""
    scale = np.array([_SIMILARITY_AT.get(each, 0.0) for each in Level])
    return scale[registration_levels(numbers, left, right)]


def number_levels(texts: pa.Array, left: Ints, right: Ints, *, are_addresses: bool) -> Floats:
    """Tells whether two texts hold the same numbers, one has more, or each has its own.

    It is NaN where either has none.
    """
    pattern = _OF_AN_ADDRESS if are_addresses else _OF_A_TEXT
    held, vocabulary = words(texts)  # the pattern is slow, so each distinct word is searched once
    numbers = (held @ words(pc.replace_substring_regex(vocabulary, pattern, r"\1 ")).matrix).sign()
    counts, shared = np.diff(numbers.indptr), dots(numbers, left, right)
    fewer, more = np.minimum(counts[left], counts[right]), np.maximum(counts[left], counts[right])
    cases = [fewer == 0, shared == more, shared == fewer]
    return np.select(cases, [np.nan, Level.EQUAL, Level.CONTAINED], Level.DIFFERENT)


def code_levels(column: Column, left: Ints, right: Ints) -> Floats:
    """Compares the trigrams of two texts' codes. It is NaN where either has none."""
    similarities = cosines(column.vectors("codes"), left, right)
    is_contained = containments(column.vectors("codes"), left, right) > CONTAINED_SHARE
    levels = at_least(cut(similarities, TOKEN_CUTS), Level.CONTAINED, is_contained)
    levels = at_least(levels, Level.EQUAL, similarities > 0.99)
    return np.where(np.isnan(similarities), np.nan, levels)
