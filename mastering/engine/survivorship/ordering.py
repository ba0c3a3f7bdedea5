"""Puts an attribute's values in order: numbers and dates as such, and other text by its letters.

Without a tag that says which, each cluster is judged by its own values. So a cluster's golden
record is the same whether it is made alone, for a page, or with all the others.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.amounts import read_amounts
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.schema import DATE_TAGS, Attribute, Tag
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.dates import day_numbers
from mastering.engine.preparing.formats import ColumnFormat, format_of
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import fold
from mastering.engine.survivorship.formats import Formats
from mastering.engine.survivorship.offers import Offers

_A_NUMBER = r"^[^\pL\d]*[\d.,'\p{Zs}]*\d([eE][-+]?\d\d?)?[^\pL\d]*([CD]R)?$"
_A_DATE = (
    r"^(\pL+,? )?(\d{1,4}[-/. ](\d\d?|\pL{3,9})|\pL{3,9}\.? \d\d?\pL*),?[-/. ]\d{1,4}([ T,].*)?$"
)
_TIME = (
    r"(?i)[T ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[AP]M)?"
    r" ?(?P<zone>[A-Z]*) ?(?:(?P<sign>[-+])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?\b)?"
)
_ZONES = {
    "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4,
    "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip
"""These zones are so many hours ahead of UTC. A time with another name, or none, counts as UTC."""
_SHAPES = {Tag.DATE: _A_DATE, Tag.NUMBER: _A_NUMBER}
KINDS = {Tag.DATE: "a date, such as 2013-01-31", Tag.NUMBER: "a number"}


class Ordering:
    def __init__(self, offers: Offers, among: Mask, formats: Formats) -> None:
        """The records that are not `among` count as having no value."""
        self._offers, self._formats = offers, formats
        self._rows = np.where(among, np.arange(len(among)), -1)
        self._texts = offers.texts(self._rows)
        self._tag = offers.originals.schema.tag_of(offers.attribute)
        self._kind = kind_of_tag(self._tag)

    def places(self, cluster_of: Ints) -> Floats:
        """Gives each record a number to compare within its cluster, or NaN if it has no value."""
        if self._kind:
            return self.numbers(self._kind)
        places = _ranks(self._texts)
        filled = np.bincount(cluster_of, ~np.isnan(places))
        for kind in (Tag.NUMBER, Tag.DATE):
            numbers = self.numbers(kind)
            mostly = 2 * np.bincount(cluster_of, ~np.isnan(numbers)) >= filled
            places = np.where(mostly[cluster_of], numbers, places)
        return places

    def against(self, value: str) -> tuple[Floats, float]:
        """Gives a number for each record, and one for `value`, to say how they compare."""
        kind = self._kind or kind_of(value)
        if kind is None:
            ranks = _ranks(pa.concat_arrays([self._texts, pa.array([value.strip()])]))
            return ranks[:-1], float(ranks[-1])
        return self.numbers(kind), _as_number(value, kind)

    def numbers(self, kind: Tag) -> Floats:
        """Gives amounts, or dates as seconds, and NaN for what is not of the kind."""
        offers = self._offers
        if kind is self._kind and self._tag is not Tag.TOTAL:
            return _as_numbers(self._texts, offers.cleaned(self._rows), kind)
        shape = "" if kind is self._kind else _SHAPES[kind]
        fits = as_mask(pc.match_substring_regex(self._texts, shape))
        numbers = np.full(len(fits), np.nan)
        if not fits.any():
            return numbers
        formats = self._formats(Attribute(offers.attribute, kind))
        for rows, column_format in zip(offers.originals.source_rows, formats, strict=True):
            at = np.flatnonzero(fits[rows]) + rows.start
            encoded = self._texts.take(at).dictionary_encode()
            numbers[at] = _read(encoded.dictionary, kind, column_format)[encoded.indices.to_numpy()]
        return numbers


def kind_of_tag(tag: Tag) -> Tag | None:
    return Tag.DATE if tag in DATE_TAGS else Tag.NUMBER if tag in (Tag.NUMBER, Tag.TOTAL) else None


def kind_of(value: str) -> Tag | None:
    """Tells whether a text looks like a date or a number."""
    given = pa.array([value.strip()])
    return next(
        (x for x in _SHAPES if pc.match_substring_regex(given, _SHAPES[x]).true_count), None
    )


def kind_lacking(value: str, tag: Tag) -> Tag | None:
    """Tells what kind a value must be to compare with this tag's values, if it is not."""
    kind = kind_of_tag(tag) or kind_of(value)
    return kind if kind and np.isnan(_as_number(value, kind)) else None


def _as_number(value: str, kind: Tag) -> float:
    given = pa.array([value.strip()])
    return float(_read(given, kind, format_of(given, kind))[0])


def _read(texts: pa.Array, kind: Tag, column_format: ColumnFormat) -> Floats:
    if kind is Tag.NUMBER:
        cleaned = read_amounts(texts, decimal_commas=column_format.decimal_commas)
    else:
        cleaned = clean(texts, kind, Lookups(), column_format)
    return _as_numbers(texts, cleaned, kind)


def _ranks(texts: pa.Array) -> Floats:
    ranks = pc.rank(fold(texts), tiebreaker="dense").cast(pa.float64())
    return _floats(pc.if_else(texts.is_valid(), ranks, None))


def _as_numbers(texts: pa.Array, cleaned: pa.Array, kind: Tag) -> Floats:
    if kind is Tag.NUMBER:
        return _floats(cleaned.cast(pa.float64()))
    moments: Floats = 86_400 * day_numbers(cleaned) + _seconds_in_utc(texts)
    return moments


def _seconds_in_utc(texts: pa.Array) -> Floats:
    """Gives the seconds since the start of the day that each text names."""
    found = pc.extract_regex(texts, _TIME)
    parts = {x.name: y.fill_null("") for x, y in zip(found.type, found.flatten(), strict=True)}
    hour, minute, second, zone_hour, zone_minute = (
        pc.utf8_lpad(parts[name], 1, "0").cast(pa.float64()).to_numpy()
        for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    half, sign = (
        pc.utf8_upper(parts[name]).to_numpy(zero_copy_only=False) for name in ("half", "sign")
    )
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "PM"))
    zones = pc.index_in(pc.utf8_upper(parts["zone"]), pa.array(_ZONES))
    named = pa.array(_ZONES.values()).take(zones).fill_null(0).to_numpy()
    offset = np.where(sign == "-", -1, 1) * (60 * zone_hour + zone_minute)
    seconds: Floats = 60 * (60 * hour + minute - np.where(sign == "", 60 * named, offset)) + second
    return seconds


def _floats(numbers: pa.Array) -> Floats:
    floats: Floats = numbers.fill_null(np.nan).to_numpy()
    return floats
