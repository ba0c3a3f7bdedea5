"""Compares dates, which may be mistyped, partly known, or have day and month swapped."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.comparing.quantities import closeness
from mastering.engine.comparing.variants import Resemblance, Variant, allowing_for
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.dates import day_numbers

_CENTURY_DAYS = 36_500


def compare_dates(dates: pa.Array, left: Ints, right: Ints) -> Resemblance:
    """Compares the digits, allowing for a swapped day and month and for a partly known date."""
    turned = pc.replace_substring_regex(dates, r"^(\d{4})(\d\d)(\d\d)$", r"\1\3\2")
    transposed = pc.index_in(turned, dates).fill_null(-1).to_numpy()[left] == right
    partly_known = np.zeros(len(left), bool)
    for digits in (4, 6):
        starts = pc.utf8_slice_codeunits(dates, 0, digits)
        coarser = pc.index_in(starts, dates).fill_null(-1).to_numpy()
        is_longer = as_mask(pc.greater(pc.utf8_length(dates), digits))
        coarser = np.where(is_longer, coarser, -1)
        partly_known |= (coarser[left] == right) | (coarser[right] == left)
    variants = {Variant.TRANSPOSED: transposed, Variant.PARTLY_KNOWN: partly_known}
    return allowing_for(variants, edit_similarities(dates, left, right))


def date_closeness(dates: pa.Array, left: Ints, right: Ints) -> Floats:
    days = day_numbers(dates)
    return closeness(np.abs(days[left] - days[right]), unit=30, farthest=_CENTURY_DAYS)
