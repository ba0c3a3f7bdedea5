"""Cleans a column with the cleaner that its tag declares."""

from inspect import signature
from pkgutil import resolve_name

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import asdict

from mastering.engine.core.schema import DateOrder, Tag
from mastering.engine.preparing import text
from mastering.engine.preparing.dates import DateColumn, DateForm
from mastering.engine.preparing.formats import ColumnFormat, format_of
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.scripts import respelled


def clean(
    values: pa.Array,
    tag: Tag,
    lookups: Lookups,
    column_format: ColumnFormat | DateOrder = DateOrder.MONTH_FIRST,
    countries: pa.Array | None = None,
) -> pa.Array:
    """Cleans the values of one column, and gives null where nothing is left.

    Given only a date order, it goes by what the values show, and by that order where they do not.
    A cleaner takes the values, and by name any of `tag`, `lookups`, a `ColumnFormat`'s fields and
    `countries`, which has each value's own country or else the column's.
    """
    if isinstance(column_format, DateOrder):
        column_format = format_of(values, tag, column_format)
    cleaner = resolve_name(f"{__package__}.{tag.spec.cleaner}")
    if column_format.country:
        usual = pa.repeat(column_format.country, len(values))
        countries = usual if countries is None else pc.coalesce(countries, usual)
    offered = {"tag": tag, "lookups": lookups, "countries": countries, **asdict(column_format)}
    wanted = {name: offered[name] for name in signature(cleaner).parameters if name in offered}
    return text.blank_to_null(cleaner(values, **wanted))


def clean_in_latin(values: pa.Array, tag: Tag, lookups: Lookups) -> pa.Array:
    """Cleans each name's other spelling, and gives null where it has none."""
    others = respelled(values) if tag.spec.is_transliterated else pa.nulls(len(values), pa.string())
    if others.null_count == len(others):
        return others
    return pc.replace_with_mask(others, others.is_valid(), clean(others.drop_null(), tag, lookups))


def clean_by_table(values: pa.Array, tag: Tag, lookups: Lookups) -> pa.Array:
    assert tag.spec.lookup
    return text.translated(text.clean_text(text.without_dots(values)), lookups[tag.spec.lookup])


def clean_date(
    values: pa.Array, tag: Tag, date_form: DateForm, date_order: DateOrder, language: str
) -> pa.Array:
    dates = DateColumn(values, date_form)
    return dates.cleaned(date_order, language, of_births=tag is Tag.BIRTHDATE)
