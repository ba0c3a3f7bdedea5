"""Adds and removes second parties. Each is a change of the schema, and is cleaned like one."""

from django.db import transaction

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import Schema, SourceSpec
from mastering.engine.settings.parties import Party, with_party, without_party
from mastering.projects.models import Member
from mastering.sources.services.schema import change_schema, start_cleaning


@transaction.atomic
def add_party(manager: Member, party: Party, confirmation: str = "") -> SourceSpec:
    schema = change_schema(manager, lambda now: with_party(now, party), confirmation)
    start_cleaning(manager)
    return next(each for each in schema.parties if each.name == party.name)


@transaction.atomic
def remove_party(manager: Member, name: str, confirmation: str = "") -> None:
    def change(schema: Schema) -> Schema:
        if all(each.name != name for each in schema.parties):
            raise InputError(f"There is no second party {quoted(name)}.")
        return without_party(schema, name)

    change_schema(manager, change, confirmation)
    start_cleaning(manager)
