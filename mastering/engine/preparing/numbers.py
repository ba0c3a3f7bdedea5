"""Amounts and coordinates. Zero is how files say that they have none, so it counts as missing."""

import pyarrow as pa
import pyarrow.compute as pc


def clean_number(values: pa.Array) -> pa.Array:
    """One spelling per amount, with no currency sign or grouping."""
    text = pc.replace_substring_regex(values, r"[^\d.,-]+", "")
    if _has_decimal_commas(text):
        return _spelled_one_way(pc.replace_substring(pc.replace_substring(text, ".", ""), ",", "."))
    return _spelled_one_way(pc.replace_substring(text, ",", ""))


def _has_decimal_commas(text: pa.Array) -> bool:
    """Settled per column, by the marks that cannot be grouping thousands."""
    commas, points = (
        pc.match_substring_regex(text, rf"{mark}(\d{{1,2}}|\d{{4,}})$").true_count
        for mark in (",", r"\.")
    )
    return bool(commas > points)


def _spelled_one_way(text: pa.Array) -> pa.Array:
    is_number = pc.match_substring_regex(text, r"^-?(\d{1,30}\.?\d*|\.\d+)$")
    numbers = pc.if_else(is_number, text, None).cast(pa.float64())
    return pc.if_else(pc.equal(numbers, 0), None, numbers).cast(pa.string())
