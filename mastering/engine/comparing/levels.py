"""Defines comparison levels: how far two values agree, on one scale for every kind of value."""

from enum import IntEnum

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask


class Level(IntEnum):
    DIFFERENT = 0
    SLIGHTLY_ALIKE = 1
    PARTLY_ALIKE = 2
    ALIKE = 3
    CONTAINED = 4
    """One says less than the other: an initial, a year alone, a title without its subtitle."""
    CLOSE = 5
    """One is another spelling of the other: a typo, a nickname, or names in swapped places."""
    EQUAL = 6


Cuts = tuple[float, float, float, float]
"""Slightly alike, partly alike, alike and close begin at these similarities."""

EDIT_CUTS: Cuts = (0.3, 0.55, 0.65, 0.8)
TOKEN_CUTS: Cuts = (0.15, 0.35, 0.6, 0.9)
WHOLE_RECORD_CUTS = (0.2, 0.35, 0.5, 0.65, 0.8, 0.92)
"""Two records are seldom equal or contained, so each level is a range of their similarity."""
RATIO_CUTS: Cuts = (0.4, 0.6, 0.8, 0.95)
DISTANCE_CUTS: Cuts = (0.3, 0.45, 0.6, 0.8)

CONTAINED_SHARE = 0.9
"""A text is contained in another that has this share of the weight of its tokens."""

_SHORTEST_PART = 3
_CHARACTERS_A_TYPO = 10


def cut(similarities: Floats, cuts: Cuts) -> Ints:
    levels = np.zeros(len(similarities), np.int8)
    for lowest, step in zip(cuts, (1, 1, 1, Level.CLOSE - Level.ALIKE), strict=True):
        levels += (similarities >= lowest) * np.int8(step)
    return levels


def at_least(levels: Ints, level: Level, where: Mask) -> Ints:
    return np.maximum(levels, where * np.int8(level))


def at_most(levels: Ints, level: Level, where: Mask) -> Ints:
    return np.where(where & (levels > level), np.int8(level), levels)


class Spelling:
    """Interprets the edit similarity of two values, given their lengths."""

    def __init__(self, similarities: Floats, one: Ints, other: Ints) -> None:
        self._shorter, self._longer = np.minimum(one, other), np.maximum(one, other)
        self.edits: Floats = ((1 - similarities) * self._longer).round()

    @property
    def is_typo(self) -> Mask:
        """Tells which pairs differ by a typo.

        A longer value has room for more. One edit in two characters is another value.
        """
        allowed = np.maximum(1, self._longer // _CHARACTERS_A_TYPO)
        typo: Mask = (self.edits <= allowed) & (self._longer >= _SHORTEST_PART)
        return typo

    @property
    def is_part(self) -> Mask:
        """Tells where the only edits are the characters that the shorter value leaves out."""
        is_enough = (self._shorter >= _SHORTEST_PART) & (3 * self._shorter >= self._longer)
        part: Mask = is_enough & (self.edits == self._longer - self._shorter)
        return part
