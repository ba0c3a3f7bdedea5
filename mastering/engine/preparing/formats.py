"""Infers how each source writes dates, amounts, phones and codes, which no one value shows.

Formats are inferred from a bounded sample of a column's spellings. The sample of a column is the
sample of its partitions' samples, so the partitions can be anywhere.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from mastering.engine.core.errors import quoted
from mastering.engine.core.hashes import hashes
from mastering.engine.core.records import Records
from mastering.engine.core.schema import DATE_TAGS, DateOrder, Schema, SourceSpec, Tag
from mastering.engine.core.values import dictionary_encode
from mastering.engine.preparing.addresses import has_five_digits
from mastering.engine.preparing.check_digits import CHECKED_TAGS, false_schemes
from mastering.engine.preparing.dates import DateColumn, DateForm
from mastering.engine.preparing.numbers import has_decimal_commas
from mastering.engine.preparing.phones import usual_country
from mastering.engine.preparing.registrations import without_label
from mastering.engine.preparing.text import having

_OTHER_TAGS = (Tag.NUMBER, Tag.POSTAL_CODE, Tag.PHONE, Tag.COUNTRY, *CHECKED_TAGS)
FORMAT_TAGS = (*DATE_TAGS, *_OTHER_TAGS)

_MOST_SPELLINGS = 50_000
_MOST_CHECKED = 2_000

Spellings = Mapping[str, pa.Array]
"""These are one source's spellings, by attribute."""


class ColumnFormat(Struct, frozen=True):
    date_order: DateOrder = DateOrder.MONTH_FIRST
    date_form: DateForm = DateForm.SEPARATED
    decimal_commas: bool = False
    five_digits: bool = False
    language: str = ""
    """The months' names are in this language, where it matters."""
    country: str = ""
    """The phone numbers that name no country are in this one."""
    country_codes: bool = False
    """Tells whether countries are written as codes, so that NA is Namibia."""
    unchecked: tuple[str, ...] = ()
    """The column's numbers only look like those of these schemes, such as GTIN."""


class DateDoubt(Struct, frozen=True):
    source: str
    attribute: str
    example: str

    def __str__(self) -> str:
        return (
            f"The dates in {quoted(self.attribute)} of {quoted(self.source)} are ambiguous: "
            f"{quoted(self.example)} may have the day or the month first, and no date there "
            "shows which. They are read as month first."
        )


class InferredFormats(NamedTuple):
    by_source: list[dict[str, ColumnFormat]]
    """Each source has a format for each attribute."""
    doubts: list[DateDoubt]


def formats_of(originals: Records) -> InferredFormats:
    return infer_formats(originals.schema, spellings_in(originals))


def spellings_in(originals: Records) -> list[Spellings]:
    """Gives each source's spellings that could show a format."""
    schema = originals.schema
    names = schema.tagged(*FORMAT_TAGS)
    return [
        {x: _telling(originals.values[x][rows].flatten(), schema.tag_of(x)) for x in names}
        for rows in originals.source_rows
    ]


def pooled(one: Sequence[Spellings], other: Sequence[Spellings]) -> list[Spellings]:
    return [
        {name: _sampled(pa.concat_arrays([mine[name], theirs[name]])) for name in mine}
        for mine, theirs in zip(one, other, strict=True)
    ]


def infer_formats(schema: Schema, spellings: Sequence[Spellings]) -> InferredFormats:
    settled = [_of_source(schema, *each) for each in zip(schema.sources, spellings, strict=True)]
    return InferredFormats(
        [formats for formats, _ in settled], [x for _, doubts in settled for x in doubts]
    )


def format_of(values: pa.Array, tag: Tag, order: DateOrder = DateOrder.MONTH_FIRST) -> ColumnFormat:
    """Infers the format that one column shows by itself. `order` is for dates that show none."""
    if tag in DATE_TAGS:
        dates = DateColumn(values)
        return ColumnFormat(dates.order or order, dates.form, language=dates.language)
    if tag in CHECKED_TAGS:
        some = without_label(_sampled(values.drop_null(), _MOST_CHECKED))
        return ColumnFormat(unchecked=false_schemes(some, tag))
    return ColumnFormat(
        decimal_commas=tag is Tag.NUMBER and has_decimal_commas(values),
        five_digits=tag is Tag.POSTAL_CODE and has_five_digits(values),
        country=usual_country(values) if tag is Tag.PHONE else "",
        country_codes=tag is Tag.COUNTRY and _has_country_codes(values),
    )


def _of_source(
    schema: Schema, source: SourceSpec, spellings: Spellings
) -> tuple[dict[str, ColumnFormat], list[DateDoubt]]:
    """Infers one source's formats.

    A column that does not show its order takes the one that a person gave, or its source's.
    """
    columns = {name: DateColumn(spellings[name]) for name in schema.tagged(*DATE_TAGS)}
    own = {name: column.order for name, column in columns.items()}
    shown = set(own.values()) - {None}
    order = source.date_order or (shown.pop() if len(shown) == 1 else None)
    formats = {
        name: ColumnFormat(own[name] or order or DateOrder.MONTH_FIRST, x.form, language=x.language)
        for name, x in columns.items()
    }
    for name in schema.tagged(*_OTHER_TAGS):
        formats[name] = format_of(spellings[name], schema.tag_of(name))
    if source.country:
        formats |= dict.fromkeys(schema.tagged(Tag.PHONE), ColumnFormat(country=source.country))
    doubts = [
        DateDoubt(source.name, name, column.ambiguous_example)
        for name, column in columns.items()
        if not order and not own[name] and column.ambiguous_example
    ]
    return formats, doubts


def _has_country_codes(values: pa.Array) -> bool:
    others = values.filter(pc.not_equal(values, "NA"))
    return bool(pc.match_substring_regex(others, r"^[A-Z]{2}$|(?i:^nam)").true_count)


def _telling(texts: pa.Array, tag: Tag) -> pa.Array:
    """Takes a sample of the spellings that could show a format."""
    if tag is Tag.PHONE:
        texts = texts.filter(pc.or_(having(texts, "+"), pc.starts_with(texts, "00")))
    return _sampled(texts)


def _sampled(texts: pa.Array, most: int = _MOST_SPELLINGS) -> pa.Array:
    distinct = dictionary_encode(texts).dictionary
    if len(distinct) <= most:
        return distinct
    return distinct.take(np.argpartition(hashes(distinct), most)[:most])
