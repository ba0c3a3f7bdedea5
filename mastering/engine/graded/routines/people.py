"""Scores given names, surnames and dates that are not equal."""

import numpy as np
import pyarrow as pa

from mastering.engine.comparing import dates, names
from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.comparing.romanisation import are_romanisations
from mastering.engine.comparing.tokens import words
from mastering.engine.comparing.variants import Variant
from mastering.engine.comparing.vectors import dots
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.graded.routines import common
from mastering.engine.preparing.lookups import Lookups

GIVEN_NAME_SCORES = (95, 90, 85, 70, *common.UNLIKE)
SURNAME_SCORES = (98, 90, 85, 75, *common.UNLIKE)
DATE_SCORES = (90, 85, 75, 0)

_MISTYPED = 0.749  # one typo in four letters
_SOUNDING_ALIKE = 0.599
_WHOLE_DATE_DIGITS = 8


def given_name_scores(texts: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Floats:
    alike, variants = names.compare_given_names(texts, left, right, lookups)
    reasons = {
        95: np.isclose(alike, 1)
        | (variants == Variant.SWAPPED)
        | common.same_but_for_spaces(texts, left, right),
        90: variants == Variant.NICKNAME,
        85: (alike > _MISTYPED) | are_romanisations(texts, left, right),
        70: variants == Variant.INITIAL,
    }
    return common.first_that_holds(reasons, common.unlike(alike))


def surname_scores(texts: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Floats:
    alike, matrix = edit_similarities(texts, left, right), words(texts).matrix
    counts = np.diff(matrix.indptr)
    reasons = {
        98: common.same_but_for_spaces(texts, left, right),
        90: dots(matrix, left, right) >= np.minimum(counts[left], counts[right]).clip(1),
        85: (alike > _MISTYPED) | are_romanisations(texts, left, right),
        75: (alike > _SOUNDING_ALIKE) & common.sound_alike(texts, left, right),
    }
    return common.first_that_holds(reasons, common.unlike(alike))


def date_scores(texts: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Floats:
    variants = dates.compare_dates(texts, left, right).variants
    is_whole = common.lengths(texts) == _WHOLE_DATE_DIGITS
    reasons = {
        90: variants == Variant.TRANSPOSED,
        85: is_whole[left] & is_whole[right] & (common.edits(texts, left, right) == 1),
        75: variants == Variant.PARTLY_KNOWN,
    }
    return common.first_that_holds(reasons, 0)
