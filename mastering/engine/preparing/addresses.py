"""Cleans street addresses, and the parts of places."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Mask
from mastering.engine.core.schema import Lookup
from mastering.engine.core.values import as_mask, dictionary_encode
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import (
    clean_text,
    containing,
    having,
    replaced_where,
    squeeze,
    translated,
    without_decimal_zero,
    without_dots,
    words_translated,
)

STREET_KINDS = (
    "ALLEY|AVENUE|BOULEVARD|CIRCLE|CLOSE|COURT|CRESCENT|DRIVE|EXPRESSWAY|FREEWAY|HIGHWAY|LANE|"
    "PARADE|PARKWAY|PLACE|PLAZA|ROAD|SQUARE|STREET|TERRACE|TRAIL|TURNPIKE|WAY"
)
DIRECTIONS = "(?:NORTH|SOUTH)(?:EAST|WEST)?|EAST|WEST"

_CITY_WORDS = {"ST": "SAINT", "STE": "SAINTE", "FT": "FORT", "MT": "MOUNT"}
_OPENING_A_NAME = {"ST": "SAINT", "STE": "SAINTE", "DR": "DOCTOR", "FT": "FORT"}
_OPENING_A_NAME |= {"R": "RUE", "C": "CALLE", "V": "VIA"}
_KINDS_BEFORE_A_NAME = "RUE|R|CHEMIN|IMPASSE|QUAI"
# German and Dutch streets share the abbreviation, so they share its long form too.
_ENDINGS = {"STR|STRAAT": "STRASSE", "GT": "GATA", "VN": "VEIEN"}
_NUMBERED = "APARTMENT|SUITE|ROOM|FLOOR|BUILDING|DEPARTMENT|BOX|LOT|HIGHWAY|ROUTE"
_NUMBER_LAST = (
    rf"^(\D+?)(?: (?:NR|NO|D|Д|DOM|ДОМ))? (\d+)(?: ?([A-Z]))?( (?:{_NUMBERED}) .*| \d+)?$"
)
_NUMBER_SIGN = r"(?i)([^\d\s]) n(?:\.? ?[º°]|\.) ?(\d)"  # the n. of Via Roma n. 10 is no north
_FLAT_FIRST = r"^((?:APARTMENT|SUITE) \S+) (\d+[A-Z]? \D+)$"


def clean_address(values: pa.Array, lookups: Lookups) -> pa.Array:
    """Puts the house number first: `Hauptstr. 5 a` becomes `5A HAUPTSTRASSE`."""
    is_worded = pc.invert(pc.ascii_is_decimal(pc.utf8_slice_codeunits(values, 0, 1)))
    text = clean_address_line(replaced_where(values, is_worded, _NUMBER_SIGN, r"\1 \2"), lookups)
    is_odd = pc.invert(pc.ascii_is_decimal(pc.utf8_slice_codeunits(text, 0, 1))).fill_null(False)
    odd = text.filter(is_odd)
    is_named_by_it = pc.match_substring_regex(odd, rf"^\D*\b(?:{_NUMBERED}|POSTFACH) \d")
    odd = replaced_where(odd, pc.invert(is_named_by_it), _NUMBER_LAST, r"\2\3 \1\4")
    odd = pc.replace_substring_regex(odd, _FLAT_FIRST, r"\2 \1")
    return pc.replace_with_mask(text, is_odd, odd) if len(odd) else text


def clean_address_line(values: pa.Array, lookups: Lookups) -> pa.Array:
    """Abbreviations are written out."""
    # A # stands for an apartment, unless it marks the house number that opens the address.
    has_mark = having(values, "#")
    text = replaced_where(values, has_mark, r"^\s*#\s*(\S+\s+\S)", r"\1")
    text = replaced_where(text, has_mark, r"#\s*([0-9A-Za-z])", r" APARTMENT \1")
    text = clean_text(without_dots(text))
    has_box = containing(text, " BOX")
    text = _written_out(
        replaced_where(text, has_box, r"\b(?:P O|POST OFFICE) BOX\b", "PO BOX"), lookups
    )
    # In Suite #4 the word has already said what the number is.
    text = replaced_where(text, has_mark, rf"\b({_NUMBERED}) APARTMENT\b", r"\1")
    return replaced_where(text, containing(text, " STRASSE"), r"([A-Z]) STRASSE\b", r"\1STRASSE")


def _written_out(addresses: pa.Array, lookups: Lookups) -> pa.Array:
    """Expands each word by its place: St before a name is a saint, and E after Apt a letter."""
    lines = pc.split_pattern(addresses, " ")
    words = dictionary_encode(lines.values)
    short, codes = words.dictionary, words.indices.to_numpy().astype(np.intp)
    long = short
    for ending, in_full in _ENDINGS.items():
        long = pc.replace_substring_regex(long, rf"([A-Z]{{3}})(?:{ending})$", rf"\1{in_full}")
    long = translated(long, lookups[Lookup.ADDRESS_WORDS])
    is_first = np.zeros(len(codes) + 1, bool)
    is_first[lines.offsets.to_numpy()] = True

    def are(pattern: str, texts: pa.Array = long) -> Mask:
        found: Mask = as_mask(pc.match_substring_regex(texts, f"^(?:{pattern})$")).take(codes)
        return found

    def follow(flags: Mask) -> Mask:
        return np.roll(flags, 1) & ~is_first[:-1]

    def precede(flags: Mask) -> Mask:
        return np.roll(flags, -1) & ~is_first[1:]

    is_direction, is_kind, is_numbered = are(DIRECTIONS), are(STREET_KINDS), are(_NUMBERED)
    starts = is_first[:-1] | follow(is_first[:-1] & are(r"\d.*", short))
    is_name = are(r"\D\D+", short) & ~(is_direction | is_kind | is_numbered)
    is_lead_in = is_direction | are(_KINDS_BEFORE_A_NAME)
    opens_a_name = (starts | follow(starts & is_lead_in)) & precede(is_name)
    is_letter = are("[A-Z]", short) & (
        follow(is_numbered) | (starts & precede(is_kind & ~opens_a_name))
    )
    opening = pc.if_else(
        pc.is_in(short, pa.array([*_OPENING_A_NAME])), translated(short, _OPENING_A_NAME), long
    )
    forms = pa.concat_arrays([long, opening, short])
    chosen = forms.take(codes + len(short) * np.where(is_letter, 2, opens_a_name))
    return pc.binary_join(
        pa.ListArray.from_arrays(lines.offsets, chosen, mask=lines.is_null()), " "
    )


def clean_city(values: pa.Array) -> pa.Array:
    return words_translated(clean_text(values), _CITY_WORDS)


def clean_postal_code(values: pa.Array, *, five_digits: bool) -> pa.Array:
    """Drops spaces and a ZIP code's last four, and restores the zero that a spreadsheet drops."""
    text = _plain_codes(values)
    if not five_digits:
        return text
    return pc.if_else(pc.match_substring_regex(text, r"^\d{4}$"), pc.utf8_lpad(text, 5, "0"), text)


def has_five_digits(values: pa.Array) -> bool:
    """Tells whether a column's codes have five digits. Some countries' do have four."""
    text = _plain_codes(values)
    five, four = (pc.match_substring_regex(text, rf"^\d{{{count}}}$") for count in (5, 4))
    return bool(five.true_count > four.true_count)


def _plain_codes(values: pa.Array) -> pa.Array:
    text = pc.replace_substring_regex(without_decimal_zero(values), r"^(\d{5})[- ]?\d{4}$", r"\1")
    return squeeze(text)
