"""Whether scores mean what they say: of the pairs that score 0.8, are eight in ten matches?"""

from collections.abc import Hashable, Sequence

import numpy as np

from mastering.engine.core.arrays import Floats
from mastering.engine.core.pairs import Pairs

_BINS = 10
_DISMISSED = 0.02


def calibration_error(pairs: Pairs, scores: Floats, truth: Sequence[Hashable]) -> float:
    """Expected calibration error: the gap between score and truth, averaged over ten bins.

    Pairs that are rightly dismissed are left out. They are most pairs, and would hide any error.
    """
    numbers = {entity: number for number, entity in enumerate(truth)}
    is_match = pairs.share(np.array([numbers[entity] for entity in truth]))
    counted = is_match | (scores > _DISMISSED)
    bins = np.minimum(scores[counted] * _BINS, _BINS - 1).astype(int)
    gaps = np.bincount(bins, (scores - is_match)[counted])
    return float(np.abs(gaps).sum() / max(len(bins), 1))
