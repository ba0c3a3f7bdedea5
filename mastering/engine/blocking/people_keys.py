"""Suggests the usual blocking keys for people, on whichever of their attributes a project has."""

from mastering.engine.blocking.model import Clause, Equal, Key, Prefix, SameKey
from mastering.engine.core.schema import Schema, Tag


def people_keys(schema: Schema) -> list[Clause]:
    # An attribute that the project lacks is named "", and its clauses are left out below.
    name = {tag: next(iter(schema.tagged(tag)), "") for tag in Tag}
    given = Prefix(name[Tag.GIVEN_NAME], 3)
    surname = Prefix(name[Tag.SURNAME], 3)
    keys = [
        (given, Prefix(name[Tag.SURNAME], 1), Equal(name[Tag.BIRTHDATE])),
        (given, surname, Equal(name[Tag.POSTAL_CODE])),
        (given, Equal(name[Tag.ADDRESS])),
        (given, Equal(name[Tag.PHONE])),
        (given, surname, SameKey(name[Tag.EMAIL], Key.EMAIL_NAME)),
        (given, Equal(name[Tag.COMPANY])),
        (given, surname, SameKey(name[Tag.ADDRESS], Key.PO_BOX)),
        (Equal(name[Tag.EMAIL]),),
    ]
    return [Clause(terms) for terms in keys if all(term.attribute for term in terms)]
