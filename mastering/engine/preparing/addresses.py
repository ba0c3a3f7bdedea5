"""Street addresses, and the parts of places."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.schema import Lookup
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import (
    clean_text,
    squeeze,
    without_decimal_zero,
    without_dots,
    words_translated,
)

_CITY_WORDS = {"ST": "SAINT", "STE": "SAINTE", "FT": "FORT", "MT": "MOUNT"}
_NUMBERED = "APARTMENT|SUITE|ROOM|FLOOR|BUILDING|DEPARTMENT|BOX|LOT|HIGHWAY|ROUTE"


def clean_address(values: pa.Array, lookups: Lookups) -> pa.Array:
    """Abbreviations are written out. Before a street's name, St is a saint."""
    # A # stands for an apartment, unless it marks the house number that opens the address.
    text = pc.replace_substring_regex(values, r"^\s*#\s*(\S+\s+\S)", r"\1")
    text = pc.replace_substring_regex(text, r"#\s*([0-9A-Za-z])", r" APARTMENT \1")
    text = clean_text(without_dots(text))
    text = pc.replace_substring_regex(text, r"\b(?:P O|POST OFFICE) BOX\b", "PO BOX")
    text = pc.replace_substring_regex(text, r"^(\d+[^\d ]? |)ST ([^\d ])", r"\1SAINT \2")
    text = words_translated(text, lookups[Lookup.ADDRESS_WORDS])
    # In Suite #4 the word has already said what the number is.
    return pc.replace_substring_regex(text, rf"\b({_NUMBERED}) APARTMENT\b", r"\1")


def clean_city(values: pa.Array) -> pa.Array:
    return words_translated(clean_text(values), _CITY_WORDS)


def clean_postal_code(values: pa.Array, *, five_digits: bool) -> pa.Array:
    """Without spaces or a ZIP code's last four, and with the zero that a spreadsheet drops."""
    text = _plain_codes(values)
    if not five_digits:
        return text
    return pc.if_else(pc.match_substring_regex(text, r"^\d{4}$"), pc.utf8_lpad(text, 5, "0"), text)


def has_five_digits(values: pa.Array) -> bool:
    """Settled per column, since some countries' codes do have four."""
    text = _plain_codes(values)
    five, four = (pc.match_substring_regex(text, rf"^\d{{{count}}}$") for count in (5, 4))
    return bool(five.true_count > four.true_count)


def _plain_codes(values: pa.Array) -> pa.Array:
    text = pc.replace_substring_regex(without_decimal_zero(values), r"^(\d{5})[- ]?\d{4}$", r"\1")
    return squeeze(text)
