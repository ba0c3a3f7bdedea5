"""Phone numbers."""

import pyarrow as pa
import pyarrow.compute as pc

_NATIONAL_DIGITS = 10


def clean_phone(values: pa.Array) -> pa.Array:
    """The last ten digits, which leaves out a country code."""
    digits = pc.replace_substring_regex(values, r"\D+", "")
    return pc.utf8_slice_codeunits(digits, -_NATIONAL_DIGITS)
