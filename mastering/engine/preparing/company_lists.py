"""Tells a list of companies from one of people or products that only mentions them."""

import re
from dataclasses import replace

import pyarrow.compute as pc
from msgspec import structs

from mastering.engine.core.errors import InputError
from mastering.engine.core.records import Records
from mastering.engine.core.schema import (
    REGISTRATION_TAGS,
    Attribute,
    Branches,
    Schema,
    Tag,
    legal_form_of,
)
from mastering.engine.core.values import first, gather, owners
from mastering.engine.preparing.companies import read_companies
from mastering.engine.preparing.headers import header_words
from mastering.engine.preparing.lookups import Lookups

_OF_A_PERSON = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME)
_OF_A_FIRM = (*REGISTRATION_TAGS, Tag.BANK_ACCOUNT, Tag.ADDRESS, Tag.PHONE, Tag.URL, Tag.EMAIL)
_SUPPLIER = r"\b(supplier|vendor|creditor)\b"
_ANOTHER_COMPANY = r"\b(brand|manufacturer|employer|parent|bank)\b"
_NAME_OF_A_THING = (
    r"^((product|item|listing|site|store|school|facility|location|job) )?(name|title)$"
    r"|^(product|item|job)$"
)


def listed_company(schema: Schema) -> Attribute | None:
    """Gives the attribute that names each record's company, if the records may be companies.

    It takes something that sister companies share or differ in, such as an address or a tax number.
    """
    companies = (x for x in schema.compared if x.tag is Tag.COMPANY)
    company = next((x for x in companies if not _says(x, _ANOTHER_COMPANY)), None)
    if company is None or not schema.tagged(*_OF_A_FIRM) or schema.tagged(Tag.BIRTHDATE):
        return None
    if any(x.tag is Tag.TEXT and _says(x, _NAME_OF_A_THING) for x in schema.compared):
        return None
    people = [x for x in schema.compared if x.tag in _OF_A_PERSON]
    are_contacts = all(
        _says(x, r"\bcontact\b") and _comes_first(company, x, schema) for x in people
    )
    return company if are_contacts or is_plainly_of_firms(company, schema) else None


def is_plainly_of_firms(company: Attribute, schema: Schema) -> bool:
    """Tells whether the people in a list can only be its companies' contacts."""
    people = (x for x in schema.compared if x.tag in _OF_A_PERSON)
    is_leading = all(_comes_first(company, each, schema) for each in people)
    return is_leading and bool(_says(company, _SUPPLIER) or schema.tagged(*REGISTRATION_TAGS))


def with_branches(schema: Schema, answer: Branches) -> Schema:
    company = listed_company(schema)
    if company is None:
        raise InputError(
            "These records are not a list of companies, so they have no branches. One has a column "
            "tagged Company, and an address, a phone, a web site or a tax number."
        )
    attributes = (
        structs.replace(x, branches=answer) if x == company else x for x in schema.attributes
    )
    return structs.replace(schema, attributes=tuple(attributes))


def with_legal_forms(originals: Records, prepared: Records) -> Records:
    """Keeps the forms that cleaning took off the listed companies' names, to be compared apart."""
    schema = prepared.schema
    company = listed_company(schema)
    if company is None or legal_form_of(company.name) in originals.values:
        return prepared
    written = originals.values[company.name]
    encoded, rows = written.flatten().dictionary_encode(), owners(written)
    forms = read_companies(encoded.dictionary, Lookups(schema.lookups)).forms.take(encoded.indices)
    forms = pc.if_else(first(prepared.values[company.name]).take(rows).is_valid(), forms, None)
    more = {legal_form_of(company.name): gather(rows, forms, len(prepared))}
    return replace(prepared, values={**prepared.values, **more})


def _says(attribute: Attribute, pattern: str) -> bool:
    return bool(re.search(pattern, header_words(attribute.name)))


def _comes_first(one: Attribute, other: Attribute, schema: Schema) -> bool:
    return schema.attributes.index(one) < schema.attributes.index(other)
