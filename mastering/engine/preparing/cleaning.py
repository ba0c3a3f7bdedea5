"""The cleaning that each tag calls for."""

import pyarrow as pa

from mastering.engine.core.schema import DateOrder, Lookup, Tag
from mastering.engine.preparing import addresses, emails, names, numbers, text
from mastering.engine.preparing.companies import clean_company
from mastering.engine.preparing.dates import DateColumn
from mastering.engine.preparing.habits import Habit, habit_in
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.phones import clean_phone

_CODED_BY = {
    Tag.COUNTRY: Lookup.COUNTRIES,
    Tag.GENDER: Lookup.GENDERS,
    Tag.STATE: Lookup.STATES,
    Tag.SUFFIX: Lookup.NAME_SUFFIXES,
    Tag.TITLE: Lookup.TITLES,
}
_WITH_LOOKUPS = {
    Tag.ADDRESS: addresses.clean_address,
    Tag.ADDRESS_2: addresses.clean_address,
    Tag.COMPANY: clean_company,
    Tag.FULL_NAME: names.clean_full_name,
    Tag.GIVEN_NAME: names.clean_given_name,
}
_PLAIN = {
    Tag.CITY: addresses.clean_city,
    Tag.COORDINATES: numbers.clean_coordinates,
    Tag.EMAIL: emails.clean_email,
    Tag.PHONE: clean_phone,
    Tag.URL: emails.clean_url,
}


def clean(
    values: pa.Array, tag: Tag, lookups: Lookups, habit: Habit | DateOrder = DateOrder.MONTH_FIRST
) -> pa.Array:
    """The values of one column, cleaned; null where nothing is left.

    Given only a date order, it goes by what the values show, and by that order where they do not.
    """
    habit = habit if isinstance(habit, Habit) else habit_in(values, tag, habit)
    match tag:
        case Tag.FOREIGN_KEY | Tag.SEPARATION_KEY:
            cleaned = values  # another system's ids may differ only in letter case
        case Tag.BIRTHDATE | Tag.DATE:
            dates = DateColumn(values, habit.date_form)
            cleaned = dates.cleaned(habit.date_order, of_births=tag is Tag.BIRTHDATE)
        case Tag.NUMBER:
            cleaned = numbers.clean_number(values, decimal_commas=habit.decimal_commas)
        case Tag.POSTAL_CODE:
            cleaned = addresses.clean_postal_code(values, five_digits=habit.five_digits)
        case Tag.IDENTIFIER:
            cleaned = text.squeeze(text.without_decimal_zero(values))
        case _ if tag in _CODED_BY:
            cleaned = text.translated(
                text.clean_text(text.without_dots(values)), lookups[_CODED_BY[tag]]
            )
        case _ if tag in _WITH_LOOKUPS:
            cleaned = _WITH_LOOKUPS[tag](values, lookups)
        case _:
            cleaned = _PLAIN.get(tag, text.clean_text)(values)
    return text.blank_to_null(cleaned)
