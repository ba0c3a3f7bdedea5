"""Checks that scores mean what they say: of the pairs that score 0.8, eight in ten match."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np

from mastering.engine.core.arrays import Floats, Mask
from mastering.engine.core.pairs import Pairs

_BINS = 10
_DISMISSED = 0.1


class Calibration(NamedTuple):
    """It covers the pairs that score over 0.1. The rest are most, and would hide any error."""

    pairs: int
    gaps: Floats
    """Each of ten bins has the sum of its scores, less the number of its matches."""

    @classmethod
    def of(cls, scores: Floats, is_match: Mask) -> Self:
        counted = scores > _DISMISSED
        bins = np.minimum(scores[counted] * _BINS, _BINS - 1).astype(int)
        gaps = np.bincount(bins, scores[counted] - is_match[counted], _BINS)
        return cls(len(bins), gaps.astype(float))

    @classmethod
    def pooled(cls, parts: Sequence["Calibration"]) -> Self:
        return cls(sum(each.pairs for each in parts), np.sum([each.gaps for each in parts], axis=0))

    @property
    def error(self) -> float:
        """The expected calibration error is the gap between score and truth, averaged over bins."""
        return float(np.abs(self.gaps).sum() / max(self.pairs, 1))


def calibration_error(pairs: Pairs, scores: Floats, truth: Sequence[Hashable]) -> float:
    """Gives the expected calibration error. The truth names the entity of each record."""
    numbers = {entity: number for number, entity in enumerate(truth)}
    is_match = pairs.share(np.array([numbers[entity] for entity in truth]))
    return Calibration.of(scores, is_match).error
