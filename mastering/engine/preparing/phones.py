"""Phone numbers."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.preparing.text import fold

_NATIONAL_DIGITS = 10
_FEWEST_DIGITS = 4
# An extension, a second number, or what a spreadsheet adds to a number.
_AFTER_THE_NUMBER = r"(?s)(\d) *(?:(?:[,;]|(?:X|EXT\pL*|OR|#)[.: ]*\d).*|\.0$)"
# A spreadsheet rounds a long number to 4.15291E+09, which many numbers would share.
_ROUNDED = r"^\d[.,]\d+E\+?\d+$"


def clean_phone(values: pa.Array) -> pa.Array:
    """The last ten digits, which leaves out a country code."""
    text = pc.replace_substring_regex(fold(values), _ROUNDED, "")
    text = pc.replace_substring_regex(text, _AFTER_THE_NUMBER, r"\1")
    digits = pc.utf8_slice_codeunits(
        pc.replace_substring_regex(text, r"\D+", ""), -_NATIONAL_DIGITS
    )
    return pc.if_else(pc.less(pc.utf8_length(digits), _FEWEST_DIGITS), None, digits)
