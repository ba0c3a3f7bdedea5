"""Gives the countries' codes and names, from the Unicode CLDR."""

from functools import cache

import pyarrow as pa

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.preparing.text import clean_text, without_dots

_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "pl", "sv", "da", "nb")
_NO_COUNTRIES = ("EU", "EZ", "QO", "UN", "XA", "XB", "ZZ")


@cache
def country_names(language: str = "en") -> dict[str, str]:
    """Gives the countries' names by two-letter code, in the order of the names."""
    from babel import Locale

    named = sorted(Locale.parse(language).territories.items(), key=lambda each: each[1])
    return {code: name for code, name in named if code.isalpha() and code not in _NO_COUNTRIES}


def codes_by_name() -> dict[str, str]:
    """Gives the two-letter code for each cleaned name and three-letter code."""
    from babel.core import get_global

    named = [
        (alias, codes[0])
        for alias, codes in get_global("territory_aliases").items()
        if len(alias) == 3 and alias.isalpha() and len(codes) == 1
    ]
    for language in reversed(_LANGUAGES):  # where two languages share a name, English wins
        named += [(name, code) for code, name in country_names(language).items()]
    names = clean_text(without_dots(pa.array([name for name, _ in named]))).to_pylist()
    return {name: code for name, (_, code) in zip(names, named, strict=True)}


def checked_country(code: str) -> str:
    if code and code.upper() not in country_names():
        raise InputError(f"{quoted(code)} is not a country's two-letter code, such as FR or GB.")
    return code.upper()
