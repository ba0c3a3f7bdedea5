"""Dates, which may be mistyped, partly known, or have their day and month the wrong way round."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.comparing.quantities import closeness
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.dates import day_numbers

# No edit similarity of a date has one of these values, so each also tells why two dates agree.
TRANSPOSED = 0.881
PARTLY_KNOWN = 0.761

_CENTURY_DAYS = 36_500


def date_similarities(dates: pa.Array, left: Ints, right: Ints) -> Floats:
    """Edit similarity, or more if day and month are swapped or one date only says less."""
    turned = pc.replace_substring_regex(dates, r"^(\d{4})(\d\d)(\d\d)$", r"\1\3\2")
    transposed = pc.index_in(turned, dates).fill_null(-1).to_numpy()[left] == right
    partly_known = np.zeros(len(left), bool)
    for digits in (4, 6):
        starts = pc.utf8_slice_codeunits(dates, 0, digits)
        coarser = pc.index_in(starts, dates).fill_null(-1).to_numpy()
        is_longer = as_mask(pc.greater(pc.utf8_length(dates), digits))
        coarser = np.where(is_longer, coarser, -1)
        partly_known |= (coarser[left] == right) | (coarser[right] == left)
    best = edit_similarities(dates, left, right)
    for holds, least in ((transposed, TRANSPOSED), (partly_known, PARTLY_KNOWN)):
        best[holds] = best[holds].clip(min=least)
    return best


def date_closeness(dates: pa.Array, left: Ints, right: Ints) -> Floats:
    days = day_numbers(dates)
    return closeness(np.abs(days[left] - days[right]), unit=30, farthest=_CENTURY_DAYS)
