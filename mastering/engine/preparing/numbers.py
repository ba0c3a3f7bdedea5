"""Cleans amounts and coordinates."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Floats
from mastering.engine.preparing.text import fold

_EARTH_RADIUS_KM = 6371.0088
_DEGREES = r"[-+]?\d{1,3}(?:[.,]\d+)?"
_POINT = (
    rf"^\W*?(?P<first>{_DEGREES})[° ]*(?P<south>S?)N?"
    rf"(?:(?:, +|[,; ] *)(?P<second>{_DEGREES})[° ]*(?P<west>W?)E?)?\W*$"
)


def clean_number(values: pa.Array, *, decimal_commas: bool) -> pa.Array:
    """Gives one spelling for each amount, with no currency sign, unit or grouping."""
    text = _signed(values)
    is_scientific = pc.match_substring_regex(text, r"^-?\d[.,]?\d*E[-+]?\d\d?$")
    exponents = pc.replace_substring(pc.if_else(is_scientific, text, None), ",", ".")
    text = _without_units(text)
    if decimal_commas:
        text = pc.replace_substring(
            pc.replace_substring_regex(text, r"\.(\d{3})\b", r"\1"), ",", "."
        )
    else:
        text = pc.replace_substring(text, ",", "")
    is_number = pc.match_substring_regex(text, r"^-?(\d{1,30}\.?\d*|\.\d+)$")
    numbers = pc.coalesce(exponents, pc.if_else(is_number, text, None)).cast(pa.float64())
    return pc.add(numbers, 0.0).cast(pa.string())  # adding turns -0 into 0


def _signed(values: pa.Array) -> pa.Array:
    text = pc.replace_substring(fold(values), "\N{MINUS SIGN}", "-")
    return pc.replace_substring_regex(text, r"^\((.*)\)$|^(.*\d)-$", r"-\1\2")


def _without_units(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(text, r"\pL+\.?|[^\d.,-]", "")


def has_decimal_commas(values: pa.Array) -> bool:
    """Tells whether a column has decimal commas, by the marks that cannot group thousands."""
    text = _without_units(_signed(values))
    commas, points = (
        pc.match_substring_regex(
            text, rf"{mark}(\d{{1,2}}|\d{{4,}})$|{other}\d{{3}}[.,]"
        ).true_count
        for mark, other in ((",", r"\."), (r"\.", ","))
    )
    return bool(commas > points)


def clean_coordinates(values: pa.Array) -> pa.Array:
    """Gives latitude and longitude in degrees, to five places, which is about a metre."""
    first, south, second, west = pc.extract_regex(fold(values), _POINT).flatten()
    latitude, longitude = _degrees(first, south), _degrees(second, west)
    return pc.coalesce(pc.binary_join_element_wise(latitude, longitude, " "), latitude)


def _degrees(text: pa.Array, negative: pa.Array) -> pa.Array:
    number = pc.if_else(pc.equal(text, ""), None, pc.replace_substring(text, ",", "."))
    signed = pc.multiply(number.cast(pa.float64()), pc.if_else(pc.equal(negative, ""), 1, -1))
    return pc.add(pc.round(signed, 5), 0.0).cast(pa.string())


def points_in_space(prepared: pa.Array) -> Floats:
    """Gives x, y and z in km for each cleaned value, or NaN unless it has both coordinates."""
    both = pc.extract_regex(prepared, r"^(?P<latitude>\S+) (?P<longitude>\S+)$").flatten()
    latitude, longitude = (
        np.radians(each.cast(pa.float64()).fill_null(np.nan).to_numpy()) for each in both
    )
    ring = np.cos(latitude)
    unit = [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]
    points: Floats = _EARTH_RADIUS_KM * np.column_stack(unit)
    return points


def kilometres_apart(first: Floats, second: Floats) -> Floats:
    """Measures along the earth's surface, between rows of `points_in_space`."""
    chord = np.linalg.norm(first - second, axis=1)
    arc: Floats = 2 * _EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / (2 * _EARTH_RADIUS_KM), 1))
    return arc
