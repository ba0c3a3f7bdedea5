"""Suggests a column's tag, from its header first and then from its values."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.schema import Tag
from mastering.engine.preparing.text import without_placeholders

_SAMPLED_VALUES = 1_000
_ROW_NUMBER = re.compile(r"((rec|record|row|unique) ?)?(id|uuid|index|key)|row( n(o|umber))?")

# The first that fits wins: "email address" is an email, and "company name" a company.
_HEADERS = {
    Tag.EMAIL: r"e ?mail",
    Tag.URL: r"url|web ?site|home ?page|ip address",
    Tag.PHONE: r"(tele|cell)?phone|tel|mobile|fax",
    Tag.BIRTHDATE: r"dob|birth ?(date|day)|date of birth",
    Tag.GIVEN_NAME: r"(first|given|fore|f) ?name|^(first|given)$",
    Tag.SURNAME: r"^(\w+ )?((last|family|sur|l) ?name)|^last$",
    Tag.FULL_NAME: r"(full|person|contact|customer|patient) ?name",
    Tag.SUFFIX: r"suffix",
    Tag.GENDER: r"gender|sex",
    Tag.POSTAL_CODE: r"zip( ?code)?|post(al)? ?code|postal",
    Tag.CITY: r"city|town|suburb",
    Tag.STATE: r"state|province",
    Tag.COUNTRY: r"country",
    Tag.IDENTIFIER: r"id|ssn|sku|isbn|upc|ean|doi|(street|house) n(o|umber)",
    Tag.ADDRESS: r"addr(ess)?|street",
    Tag.COMPANY: r"company|organi[sz]ation|employer|manufacturer|brand",
    Tag.COORDINATES: r"lat(itude)?|lng|lon(gitude)?",
    Tag.NUMBER: r"price|amount|cost|salary|revenue",
    Tag.DATE: r"date",
}
_VALUES = {
    Tag.EMAIL: r"^[^@\s]+@[^@\s]+\.\w+$",
    Tag.URL: r"^(https?://|www\.)\S+$",
    Tag.DATE: r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T]\d\d?:.*)?$",
    Tag.PHONE: r"^(\+\d{1,3}[ .-]?)?\(?\d{3}[) ./-]+\d{3}[ .-]\d{4}$",
    Tag.NUMBER: r"^([$€£] ?[\d.,]+|-?\d+[.,]\d\d?)$",
}
# Cleaning for these tags keeps little but digits, so a header alone is not enough.
_REQUIRED_SHAPES = {
    Tag.PHONE: r"(\d\D*){5}",
    Tag.NUMBER: r"^\D{0,4}[\d.,'\pZ]+\D{0,4}$",
    Tag.COORDINATES: r"^-?[\d.,]+$",
}


def header_words(header: str) -> str:
    """`FirstName`, `first_name` and `First name` all become `first name`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", header)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold())) or header


def suggest_tag(header: str, values: pa.ChunkedArray) -> Tag:
    words = header_words(header)
    filled = without_placeholders(values).drop_null()
    if _ROW_NUMBER.fullmatch(words) and len(filled.unique()) == len(values):
        return Tag.IGNORE
    sample = filled[:_SAMPLED_VALUES]
    for tag, pattern in _HEADERS.items():
        if re.search(rf"\b({pattern})\b", words) and _mostly(sample, _REQUIRED_SHAPES.get(tag, "")):
            return tag
    by_values = (tag for tag, shape in _VALUES.items() if len(sample) and _mostly(sample, shape))
    return next(by_values, Tag.TEXT)


def _mostly(values: pa.ChunkedArray, pattern: str) -> bool:
    fitting = pc.sum(pc.match_substring_regex(values, pattern), min_count=0).as_py()
    return bool(fitting >= 0.8 * len(values))
