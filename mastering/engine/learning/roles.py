"""Gives each comparison its role, by its attribute's tag and by what kind of file this is."""

import re

from mastering.engine.comparing.index import Column, RecordIndex
from mastering.engine.comparing.measures import measures_of
from mastering.engine.comparing.similarities import (
    Feature,
    may_name_a_thing,
    name_of_people,
    people_in_own_rows,
)
from mastering.engine.core.measures import Measure
from mastering.engine.core.roles import Role
from mastering.engine.core.schema import ID_TAGS, Tag
from mastering.engine.preparing.company_lists import is_plainly_of_firms, listed_company
from mastering.engine.preparing.headers import header_words

_MAY_BE_A_GROUPS = (Tag.EMAIL, *ID_TAGS)
_HOLDERS_OF_A_SHARED_VALUE = 4
_COMPANIES_A_CONTACT = 0.9
_YEAR_DIGITS = 4
_BOOKKEEPING = re.compile(r"\b(created|modified|updated|owner|status|notes?|comments?)\b")
_NAMING = re.compile(r"name\b|title\b")


def roles_of(index: RecordIndex) -> dict[Feature, Role]:
    """Gives each comparison its role. Some may be of features that lean data does not have."""
    parties = index.records.schema.parties
    if not parties and (company := _name_of_companies(index)):
        return _roles_among_companies(index, company)
    # A second party's attributes name a record, though not one of the kind that the rows are.
    theirs = {name for party in parties for name in party.feeds}
    is_of_people = parties and people_in_own_rows(index, Tag.GIVEN_NAME, Tag.FULL_NAME)
    name = None if is_of_people else _name_of_things(index)
    roles = {
        Feature(each.name, Measure.LEVEL): _role(
            index, each, of_things=name is not None and each.name not in theirs
        )
        for each in index.columns.values()
        if not (each.tag is Tag.FULL_NAME and _has_names_in_parts(index))
    }
    for each in index.columns.values():
        if each.tag is Tag.COMPANY and each.name in theirs:
            roles[Feature(each.name, Measure.LEVEL)] = Role.ORGANISATION
    if Role.GIVEN_NAME in roles.values() and (people := name_of_people(index)):
        roles[Feature(people.name, Measure.GENERATION)] = Role.GENERATION
    if name:
        roles[Feature(name.name, Measure.LEVEL)] = Role.NAME
        roles[Feature(name.name, Measure.NUMBERS)] = Role.NUMBERS
        roles[Feature(name.name, Measure.CODES)] = Role.CODES
    if name and len(index.columns) > 1:
        roles[Feature(None, Measure.LEVEL)] = Role.WHOLE_RECORD
    return roles


def _roles_among_companies(index: RecordIndex, company: Column) -> dict[Feature, Role]:
    """Gives the roles in a list of companies.

    The whole record is not compared, since sister companies share most of it.
    """

    def role(column: Column) -> Role:
        as_a_things = _role(index, column, of_things=True)
        is_telling = as_a_things in (Role.PLACE, Role.SITE, Role.BOOKKEEPING)
        return column.tag.spec.role_among_companies or (as_a_things if is_telling else Role.TEXT)

    return {Feature(x.name, Measure.LEVEL): role(x) for x in index.columns.values()} | {
        Feature(company.name, Measure.LEVEL): Role.COMPANY,
        Feature(company.name, Measure.LEGAL_FORM): Role.LEGAL_FORM,
        Feature(company.name, Measure.NUMBERS): Role.NUMBERS,
    }


def _name_of_companies(index: RecordIndex) -> Column | None:
    """Finds the column of names, if the list is of companies.

    A list of contacts names its companies too, but has several people at each.
    """
    schema, statistics = index.records.schema, index.statistics
    company = listed_company(schema)
    if company is None or not statistics.is_mostly_filled(company.name):
        return None
    column = index.columns[company.name]
    people = [len(x.values) for x in index.columns.values() if x.tag is Tag.FULL_NAME]
    is_one_each = len(column.values) >= _COMPANIES_A_CONTACT * max(people, default=0)
    return column if is_one_each or is_plainly_of_firms(company, schema) else None


def _role(index: RecordIndex, column: Column, *, of_things: bool) -> Role:
    is_text = Measure.CONTAINMENT in measures_of(column)
    role = column.tag.spec.role or (Role.TEXT if is_text else Role.OTHER)
    if _is_bookkeeping(column):
        return Role.BOOKKEEPING
    if column.tag in _MAY_BE_A_GROUPS and _is_repetitive(column):
        return Role.PLACE  # a book's number in a list of its chapters, or an office's email
    # A thing's year tells its editions apart. Other dates mostly tell when a row was written.
    if column.tag is Tag.DATE:
        is_year = column.totals.characters <= _YEAR_DIGITS * column.totals.values
        return Role.DATE if of_things and is_year else Role.OTHER
    # A site's director or a song's artist is not who the record is about.
    if role is Role.GIVEN_NAME and (of_things or not index.is_mostly_filled(column.name)):
        return Role.OTHER
    return (column.tag.spec.role_among_things or role) if of_things else role


def _is_repetitive(column: Column) -> bool:
    return len(column.values) * _HOLDERS_OF_A_SHARED_VALUE <= column.filled


def _has_names_in_parts(index: RecordIndex) -> bool:
    """Tells whether given names and surnames are there, which a full name would only repeat."""
    tags = {x.tag for x in index.columns.values() if index.is_mostly_filled(x.name)}
    return tags >= {Tag.GIVEN_NAME, Tag.SURNAME}


def _is_bookkeeping(column: Column) -> bool:
    """Tells whether a column only keeps the books.

    A list of owners is still about its owners, so a column of many names is never one.
    """
    is_name = column.tag in (Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME)
    if is_name and not _is_repetitive(column):
        return False
    is_plain = is_name or column.tag in (Tag.TEXT, Tag.DATE)
    return is_plain and bool(_BOOKKEEPING.search(header_words(column.name)))


def _name_of_things(index: RecordIndex) -> Column | None:
    """Finds the most varied text, best of all one that is called a name. People have none."""

    def is_called_one(column: Column) -> bool:
        return bool(_NAMING.search(header_words(column.name)))

    def promise(column: Column) -> float:
        hint = 9 if is_called_one(column) else 0.25 if column.tag is Tag.ADDRESS else 1
        return hint * len(column.values) * column.filled

    columns = [each for each in index.columns.values() if not _is_bookkeeping(each)]
    best = max((x for x in columns if may_name_a_thing(index, x)), key=promise, default=None)
    people = [x for x in columns if x.tag is Tag.FULL_NAME and index.is_mostly_filled(x.name)]
    if best is None or not people:
        return best
    is_more_varied = len(best.values) > max(len(each.values) for each in people)
    return best if is_called_one(best) and is_more_varied else None
