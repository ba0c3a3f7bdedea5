"""Reads amounts of money or counts, and adds them exactly.

A plain amount is a text such as `-1234.50`, which keeps the decimal places that it was given.
"""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, distinct

LIKE_AN_AMOUNT = r"^\D{0,9}\d[\d.,'’\pZ]*([eE][-+]?\d+)?\D{0,9}$"
"""This pattern is a quick test, which every readable amount passes."""

_MOST_DIGITS = 30
"""An amount may have this many digits on either side of the point."""
_WHOLE_NUMBER = pa.decimal256(76, 0)

_RESPELLINGS = (
    (r"[\p{Pd}\x{2212}]", "-"),
    (r"\p{Cf}", ""),
    (r"(\d)[.,]-+", r"\1"),  # 40,- is forty with no cents
    (r"(\d)['’\s](\d{3})", r"\1\2"),
    (r"(\d)['’\s](\d{3})", r"\1\2"),  # again, since matches cannot overlap
    (r"^(\D*)[(<](.*\d.*)[)>]", r"\1-\2"),
    (r"(\d\PL*)CR\.?$", r"\1-"),
    # 5K and 2 MIO are not five and two, and 1O and O1 are typos for 10 and 01.
    (r"\d ?(K|M|MM|MN|MIO|MIL|MLN|MRD|B|BN|TSD)\b|\d[OIL]$|^[OIL]\d", "?"),
)
_UNIT = r" ?(?:\pL{0,3}\p{Sc}|\pL{1,3}\.?|%)? ?"
_AMOUNT = rf"^[-+]?{_UNIT}[-+]? ?[\d.,]*\d[.,]? ?-?{_UNIT}-?$"
_SCIENTIFIC = r"^[-+]?\d[.,]?\d*E[-+]?\d\d?$"
_PLAIN = rf"^-?\d{{1,{_MOST_DIGITS}}}(\.\d{{1,{_MOST_DIGITS}}})?$"


def read_amounts(texts: pa.Array, *, decimal_commas: bool = False) -> pa.Array:
    """Gives each text as a plain amount, or null where it cannot be read for certain.

    `40.00-`, `(40.00)` and `40.00 CR` are negative. `decimal_commas` settles only what a text does
    not show by itself, as `1.200` does not.
    """
    point, grouping = ",." if decimal_commas else ".,"
    text = pc.utf8_trim(texts, "$€£ ")
    usual = rf"^-?(\d{{1,15}}|[1-9]\d{{0,2}}(\{grouping}\d{{3}}){{1,4}})(\{point}\d\d?)?$"
    is_odd = pc.invert(pc.match_substring_regex(text, usual)).fill_null(False)
    plain = pc.replace_substring(pc.replace_substring(text, grouping, ""), point, ".")
    if not is_odd.true_count:
        return plain
    return pc.replace_with_mask(plain, is_odd, _read_any(texts.filter(is_odd), decimal_commas))


def _read_any(texts: pa.Array, decimal_commas: bool) -> pa.Array:
    """Takes many times as long as reading the usual spellings does."""
    encoded = texts.dictionary_encode()
    text = pc.utf8_upper(pc.utf8_normalize(encoded.dictionary, "NFKC"))
    is_scientific = pc.match_substring_regex(text, _SCIENTIFIC)
    exponents = pc.replace_substring(text.filter(is_scientific), ",", ".").to_pylist()
    for pattern, by in _RESPELLINGS:
        text = pc.replace_substring_regex(text, pattern, by)
    text = pc.if_else(pc.match_substring_regex(text, _AMOUNT), text, None)
    signs = pc.replace_substring_regex(text, r"[^-+]+", "")
    digits = pc.replace_substring_regex(text, r"\pL\.|[^\d.,]+?", "")
    plain = pc.binary_join_element_wise(
        pc.replace_substring(signs, "+", ""), _with_a_point(digits, decimal_commas), ""
    )
    written_out = pa.array([f"{Decimal(each):f}" for each in exponents], pa.string())
    plain = pc.replace_with_mask(plain, is_scientific, written_out)
    return pc.if_else(pc.match_substring_regex(plain, _PLAIN), plain, None).take(encoded.indices)


def _with_a_point(digits: pa.Array, decimal_commas: bool) -> pa.Array:
    """Drops the marks between thousands, and makes the decimal mark a point."""

    def read_with(point: str, grouping: str) -> pa.Array:
        grouped = rf"[1-9]\d{{0,2}}(\{grouping}\d{{2,3}})*\{grouping}\d{{3}}"
        fits = pc.match_substring_regex(digits, rf"^(\d*|{grouped})(\{point}\d*)?$")
        text = pc.replace_substring(pc.replace_substring(digits, grouping, ""), point, ".")
        return pc.if_else(fits, text, None)

    usual, other = ",." if decimal_commas else ".,"
    text = pc.coalesce(read_with(usual, other), read_with(other, usual))
    return pc.utf8_rtrim(pc.replace_substring_regex(text, r"^\.", "0."), ".")


def sum_amounts(plain: pa.Array, group_of: Ints, groups: int) -> pa.Array:
    """Gives each group's plain total, with as many decimals as its finest amount; null for none."""
    group_of, plain = group_of[plain.is_valid().to_numpy(False)], plain.drop_null()
    points, lengths = pc.find_substring(plain, ".").to_numpy(), pc.binary_length(plain).to_numpy()
    decimals, finest = np.where(points < 0, 0, lengths - points - 1), np.zeros(groups, np.int64)
    np.maximum.at(finest, group_of, decimals)
    # Each group is added up in whole numbers of its smallest unit.
    zeros = pc.binary_repeat("0", finest[group_of] - decimals)
    units = pc.binary_join_element_wise(pc.replace_substring(plain, ".", ""), zeros, "")
    table = pa.table({"group": group_of, "units": units.cast(_WHOLE_NUMBER)})
    sums = table.group_by("group").aggregate([("units", "sum")])
    places = np.full(groups, -1)
    places[sums["group"].to_numpy()] = np.arange(len(sums))
    totals = sums["units_sum"].combine_chunks().cast(pa.string())
    totals = totals.take(pa.array(places, mask=places < 0))
    for count in distinct(finest[finest > 0]).tolist():
        has_it = pa.array(finest == count)
        totals = pc.replace_with_mask(totals, has_it, _with_decimals(totals.filter(has_it), count))
    return totals


def _with_decimals(units: pa.Array, count: int) -> pa.Array:
    digits = pc.utf8_lpad(pc.utf8_ltrim(units, "-"), count + 1, "0")
    signs = pc.if_else(pc.starts_with(units, "-"), "-", "")
    return pc.binary_join_element_wise(
        signs, pc.utf8_replace_slice(digits, -count, -count, "."), ""
    )
