"""Cleans phone numbers to their national significant number, which follows the country code.

That is the part which every way of writing a number has, so most need no country to be read.
"""

from collections import Counter
from functools import cache
from string import ascii_uppercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.values import as_mask
from mastering.engine.kernels.texts import hold_other_than, keeping
from mastering.engine.preparing.codes import as_code
from mastering.engine.preparing.text import DIGITS, fold, having, replaced_where

# Cutting to so many digits also drops the 1 of North America and the 8 of Russia.
_MOST_DIGITS = 10
# Where eleven digits start otherwise, as in Rio de Janeiro, the first is part of the area code.
_LONG_NUMBER = r"^[2-6]\d{10}$"
_FEWEST_DIGITS = 4
_NORTH_AMERICA = 1
# An extension, a second number, or what a spreadsheet adds to a number.
_AFTER_THE_NUMBER = (
    r"(?s)(\d) *(?:(?:[,;]|(?:X|EXT[A-Z]*|DW|DURCHWAHL|POSTE|INT|ДОБ|OR|#)[.: ]*\d|/ *\+).*|\.0$)"
)
_VANITY = r"^\W*1?\W*8\d\d\W*[\d-]*[A-Z]{3}"
_KEYPAD = str.maketrans(ascii_uppercase, "22233344455566677778889999")
_EXIT_CODE = r"^(?:\+|0011|00|011)"


def clean_phone(values: pa.Array, countries: pa.Array | None = None) -> pa.Array:
    """Cleans numbers. `countries` has each number's two-letter code, where that is known."""
    dialled = _dialled(as_code(values))
    digits = keeping(dialled, DIGITS)
    is_international = _is_international(dialled)
    if is_international.true_count:
        prefix = f"{_EXIT_CODE}(?:{_calling_codes()})"
        national = pc.replace_substring_regex(dialled.filter(is_international), prefix, "")
        digits = pc.replace_with_mask(digits, is_international, national)
    if countries is not None:
        countries = pc.if_else(is_international, None, countries)
        for country in countries.unique().drop_null().to_pylist():
            digits = _read_in(country, digits, pc.equal(countries, country).fill_null(False))
    is_short = pc.less(pc.utf8_length(digits), _FEWEST_DIGITS)
    digits = replaced_where(digits, pc.starts_with(digits, "0"), r"^0+([1-9])", r"\1")
    is_cut = as_mask(pc.greater(pc.binary_length(digits), _MOST_DIGITS))
    is_cut[is_cut] = ~as_mask(pc.match_substring_regex(digits.filter(is_cut), _LONG_NUMBER))
    digits = pc.if_else(is_cut, pc.utf8_slice_codeunits(digits, -_MOST_DIGITS), digits)
    return pc.if_else(is_short, None, digits)


def calling_codes(values: pa.Array, countries: pa.Array) -> pa.Array:
    """Gives each number's own country code, or else that of its country, or else null."""
    is_american = pc.starts_with(values, f"+{_NORTH_AMERICA}")
    codes = pc.if_else(is_american, str(_NORTH_AMERICA), None)
    has_exit = pc.or_(having(values, "+"), pc.match_substring_regex(values, r"^\D*0[01]"))
    has_exit = pc.and_not(has_exit, is_american)
    if has_exit.true_count:
        dialled = _dialled(values.filter(has_exit))
        dialled = pc.if_else(_is_international(dialled), dialled, None)
        own = pc.extract_regex(dialled, f"{_EXIT_CODE}(?P<code>{_calling_codes()})").flatten()[0]
        codes = pc.replace_with_mask(codes, has_exit, own)
    if countries.null_count == len(countries):
        return codes
    import phonenumbers

    encoded = countries.dictionary_encode()
    known = map(phonenumbers.country_code_for_region, encoded.dictionary.to_pylist())
    of_countries = pa.array([str(code) if code else None for code in known], pa.string())
    return pc.coalesce(codes, of_countries.take(encoded.indices))


def usual_country(values: pa.Array) -> str:
    """Gives the country of most numbers with a country code, unless it is North America."""
    dialled = _dialled(values)
    numbers = dialled.filter(_is_international(dialled))
    if not len(numbers):
        return ""
    import phonenumbers

    codes = pc.extract_regex(numbers, f"{_EXIT_CODE}(?P<code>{_calling_codes()})")
    american = pc.match_substring(dialled, "+1").true_count
    for code, count in Counter(codes.flatten()[0].drop_null().to_pylist()).most_common(1):
        if 2 * count > len(numbers) + american:
            return phonenumbers.region_code_for_country_code(int(code))
    return ""


def _dialled(values: pa.Array) -> pa.Array:
    is_worded = hold_other_than(values, f"{DIGITS}+()-. ") | as_mask(pc.ends_with(values, ".0"))
    text = pc.replace_substring_regex(fold(values.filter(is_worded)), _AFTER_THE_NUMBER, r"\1")
    is_vanity = pc.match_substring_regex(text, _VANITY)
    keyed = [each.translate(_KEYPAD) for each in text.filter(is_vanity).to_pylist()]
    text = pc.replace_with_mask(text, is_vanity, pa.array(keyed, pa.string()))
    text = pc.replace_with_mask(values, pa.array(is_worded), text) if len(text) else values
    return keeping(text, f"{DIGITS}+")


def _is_international(dialled: pa.Array) -> pa.Array:
    """Marks the numbers with a country code outside North America.

    British area codes such as 0113 look like one, but are shorter.
    """
    pattern = r"^(?:\+[2-9]\d{6}|00(?:11)?[2-9]\d{8}|011[2-9]\d{9})\d*$"
    return pc.match_substring_regex(dialled, pattern).fill_null(False)


@cache
def _calling_codes() -> str:
    import phonenumbers

    return "|".join(map(str, phonenumbers.COUNTRY_CODE_TO_REGION_CODE))


def _read_in(country: str, digits: pa.Array, is_there: pa.Array) -> pa.Array:
    """Reads the few numbers that need their country: a code without +, or a prefix but 0."""
    if country in ("", "US", "CA"):
        return digits
    import phonenumbers

    plan = phonenumbers.PhoneMetadata.metadata_for_region(country)
    if plan is None or plan.country_code == _NORTH_AMERICA:
        return digits
    odd = [rf"{plan.country_code}(\d{{1,{_MOST_DIGITS - 1}}}|[2-6]\d{{{_MOST_DIGITS}}})"]
    if plan.national_prefix_transform_rule:
        odd.append(r"0\d+")
    elif plan.national_prefix not in (None, "0"):
        odd.append(rf"{plan.national_prefix}\d{{1,{_MOST_DIGITS - 1}}}")
    is_odd = as_mask(is_there) & as_mask(pc.match_substring_regex(digits, f"^({'|'.join(odd)})$"))

    def national(text: str) -> str:
        try:
            number = phonenumbers.parse(text, country)
        except phonenumbers.NumberParseException:
            return text
        return str(number.national_number) if phonenumbers.is_valid_number(number) else text

    read = [*map(national, digits.take(np.flatnonzero(is_odd)).to_pylist())]
    return pc.replace_with_mask(digits, pa.array(is_odd), pa.array(read, pa.string()))
