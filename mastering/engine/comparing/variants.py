"""Recognises the known ways in which people write one value differently."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask


class Variant(IntEnum):
    NONE = 0
    INITIAL = 1
    PARTLY_KNOWN = 2
    """One date gives only the year, or the year and month, of the other."""
    NICKNAME = 3
    TRANSPOSED = 4
    """The day and the month are in each other's place."""
    SWAPPED = 5
    """The same names come in another order."""
    SHORTENED = 6
    """One company's name is the other's, less some words."""
    ABBREVIATION = 7
    ACRONYM = 8


LEAST_SIMILARITY = {
    Variant.INITIAL: 0.65,
    Variant.PARTLY_KNOWN: 0.76,
    Variant.NICKNAME: 0.85,
    Variant.TRANSPOSED: 0.88,
    Variant.SWAPPED: 0.9,
}
"""Two variants of one value are this similar, however differently they are spelled."""


class Resemblance(NamedTuple):
    similarities: Floats
    variants: Ints
    """Each pair has the variant that gave its similarity, or none if the spelling gave more."""


def allowing_for(variants: Mapping[Variant, Mask], by_spelling: Floats) -> Resemblance:
    """Raises the similarities of the pairs that are variants of one value."""
    similarities, found = by_spelling.copy(), np.zeros(len(by_spelling), np.int8)
    for variant, holds in variants.items():
        raised = holds & (similarities < LEAST_SIMILARITY[variant])
        similarities[raised], found[raised] = LEAST_SIMILARITY[variant], variant
    return Resemblance(similarities, found)
