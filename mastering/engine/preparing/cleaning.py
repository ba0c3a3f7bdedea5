"""The cleaning that each tag calls for."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.schema import DateOrder, Lookup, Tag
from mastering.engine.preparing import addresses, emails, names, numbers, text
from mastering.engine.preparing.codes import as_code
from mastering.engine.preparing.companies import clean_company
from mastering.engine.preparing.dates import DateColumn
from mastering.engine.preparing.formats import ColumnFormat, format_of
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.phones import clean_phone
from mastering.engine.preparing.scripts import respelled

_NAMING = (
    *(Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME, Tag.COMPANY),
    *(Tag.ADDRESS, Tag.CITY, Tag.TEXT),
)
_CODED_BY = {
    Tag.COUNTRY: Lookup.COUNTRIES,
    Tag.GENDER: Lookup.GENDERS,
    Tag.STATE: Lookup.STATES,
    Tag.SUFFIX: Lookup.NAME_SUFFIXES,
    Tag.TITLE: Lookup.TITLES,
}
_WITH_LOOKUPS = {
    Tag.ADDRESS: addresses.clean_address,
    Tag.ADDRESS_2: addresses.clean_address_line,
    Tag.COMPANY: clean_company,
    Tag.FULL_NAME: names.clean_full_name,
    Tag.GIVEN_NAME: names.clean_given_name,
    Tag.SURNAME: names.clean_surname,
}
_PLAIN = {
    Tag.CITY: addresses.clean_city,
    Tag.COORDINATES: numbers.clean_coordinates,
    Tag.EMAIL: emails.clean_email,
    Tag.URL: emails.clean_url,
}


def clean(
    values: pa.Array,
    tag: Tag,
    lookups: Lookups,
    column_format: ColumnFormat | DateOrder = DateOrder.MONTH_FIRST,
) -> pa.Array:
    """The values of one column, cleaned; null where nothing is left.

    Given only a date order, it goes by what the values show, and by that order where they do not.
    """
    column_format = (
        column_format
        if isinstance(column_format, ColumnFormat)
        else format_of(values, tag, column_format)
    )
    match tag:
        case Tag.FOREIGN_KEY | Tag.SEPARATION_KEY:
            # Another system's ids may differ only in letter case.
            cleaned = as_code(values)
        case Tag.BIRTHDATE | Tag.DATE:
            dates = DateColumn(values, column_format.date_form)
            cleaned = dates.cleaned(
                column_format.date_order, column_format.language, of_births=tag is Tag.BIRTHDATE
            )
        case Tag.NUMBER:
            cleaned = numbers.clean_number(values, decimal_commas=column_format.decimal_commas)
        case Tag.POSTAL_CODE:
            cleaned = addresses.clean_postal_code(values, five_digits=column_format.five_digits)
        case Tag.IDENTIFIER:
            cleaned = text.squeeze(as_code(values))
        case Tag.TEXT:
            cleaned = text.clean_text(as_code(values))
        case Tag.PHONE:
            countries = (
                pa.repeat(column_format.country, len(values)) if column_format.country else None
            )
            cleaned = clean_phone(as_code(values), countries)
        case _ if tag in _CODED_BY:
            cleaned = text.translated(
                text.clean_text(text.without_dots(values)), lookups[_CODED_BY[tag]]
            )
        case _ if tag in _WITH_LOOKUPS:
            cleaned = _WITH_LOOKUPS[tag](values, lookups)
        case _:
            cleaned = _PLAIN.get(tag, text.clean_text)(values)
    return text.blank_to_null(cleaned)


def clean_in_latin(values: pa.Array, tag: Tag, lookups: Lookups) -> pa.Array:
    """Each name's other spelling, cleaned; null where it has none."""
    others = respelled(values) if tag in _NAMING else pa.nulls(len(values), pa.string())
    if others.null_count == len(others):
        return others
    return pc.replace_with_mask(others, others.is_valid(), clean(others.drop_null(), tag, lookups))
