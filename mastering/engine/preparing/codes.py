"""Cleans codes, which a spreadsheet may have taken for numbers."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Mask
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.text import clean_text, squeeze, without_decimal_zero

_SCIENTIFIC = r"^[1-9](?:[.,]\d{1,30}[eE]\+?|[eE]\+)\d\d?$"


def as_code(values: pa.Array) -> pa.Array:
    """Restores codes.

    `1234567.0` and `1.234567E+06` are `1234567`. `1.23E+06` has lost digits, and is null.
    """
    is_scientific = _is_scientific(values)
    if not is_scientific.true_count:
        return without_decimal_zero(values)
    numbers = [Decimal(x.replace(",", ".")) for x in values.filter(is_scientific).to_pylist()]
    codes = [str(each) if each.as_tuple().exponent == 0 else None for each in numbers]
    return pc.replace_with_mask(
        without_decimal_zero(values), is_scientific, pa.array(codes, pa.string())
    )


def clean_identifier(values: pa.Array) -> pa.Array:
    return squeeze(as_code(values))


def clean_text_or_code(values: pa.Array) -> pa.Array:
    return clean_text(as_code(values))


def is_rounded(written: pa.Array, cleaned: pa.Array) -> Mask:
    found = as_mask(cleaned.is_null())
    found[found] = as_mask(_is_scientific(written.filter(found)))
    return found


def _is_scientific(values: pa.Array) -> pa.Array:
    return pc.match_substring_regex(values, _SCIENTIFIC).fill_null(False)
