from collections.abc import Callable, Collection, Mapping, Sequence

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model
from msgspec.structs import replace

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import CARRIED_TAGS, Schema, ValueRule
from mastering.engine.preparing.checking import checked_schema
from mastering.engine.preparing.continuity import lasting_names, successors, with_rules_following
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.confirmations import require_confirmed
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.models import SchemaVersion
from mastering.sources.queries import (
    current_version,
    required_version,
    sources_of,
    sources_with_specs,
)
from mastering.sources.services.dependants import Orphans


@transaction.atomic
def change_schema(
    manager: Member,
    change: Callable[[Schema], Schema],
    confirmation: str = "",
    names: Mapping[str, str] = {},
) -> Schema:
    """Changes the schema.

    `change` gets the schema under the project's lock, so two managers' changes both last.

    `names` says what some attributes are called afterwards. For the rest, that is worked out.
    """
    manager.require(Role.MANAGER)
    project = manager.project
    project.lock()
    before = required_version(project).schema
    after = change(before)
    _check_new_rules(before, after)
    after = with_rules_following(before, after, successors(before, after, names))
    return save_schema(manager, after, confirmation, names)


def _check_new_rules(before: Schema, after: Schema) -> None:
    known, ignored = {rule.value for rule in before.value_rules}, after.tagged(*CARRIED_TAGS)
    for rule in after.value_rules:
        if rule.attribute and rule.attribute in ignored and rule.value not in known:
            raise InputError(
                f"{quoted(rule.attribute)} is tagged Ignore, so its values are not cleaned "
                "and the rule would do nothing."
            )


def save_schema(
    manager: Member,
    schema: Schema,
    confirmation: str,
    names: Mapping[str, str] = {},
    replaced: Collection[type[Model]] = (),
    losses: Sequence[str] = (),
) -> Schema:
    """Saves a schema just as it is given.

    The caller holds the project's lock, and may add its own `losses`.
    """
    project = manager.project
    schema = checked_schema(schema, dict(sources_of(project).values_list("name", "columns")))
    if schema != (before := required_version(project)).schema:
        version = add_version(project, manager.user, schema, names)
        Orphans(before, version, replaced).remove(confirmation, losses)
        audit(manager, "schema changed", version=version.pk)
    else:
        require_confirmed([*losses], confirmation)
    return schema


def set_value_rule(manager: Member, rule: ValueRule, *, in_force: bool = True) -> None:
    """Sets or lifts a rule, which takes the place of an earlier one on the same value."""

    def change(schema: Schema) -> Schema:
        same = (rule, replace(rule, allowed=not rule.allowed))
        others = tuple(each for each in schema.value_rules if each not in same)
        return replace(schema, value_rules=(*others, rule) if in_force else others)

    change_schema(manager, change)


def start_cleaning(manager: Member) -> Job:
    manager.require(Role.MANAGER)
    return start_job(manager, Kind.CLEANING)


def orphaned_by(project: Project, schema: Schema) -> list[str]:
    """Lists what a manager would have to confirm. Nothing is saved."""
    before = required_version(project)
    return Orphans(before, _next_version(project, before.created_by, schema, {})).losses


def add_version(
    project: Project, user: User, schema: Schema, names: Mapping[str, str] = {}
) -> SchemaVersion:
    """Saves a new version of the schema.

    A caller that may have taken something away goes on to remove the `Orphans`.
    """
    version = _next_version(project, user, schema, names)
    version.save()
    return version


def _next_version(
    project: Project, user: User, schema: Schema, names: Mapping[str, str]
) -> SchemaVersion:
    last = current_version(project) or SchemaVersion(spec={}, names=[])
    return SchemaVersion(
        project=project,
        spec=msgspec.to_builtins(schema),
        rows={str(source.pk): source.drift for source, _ in sources_with_specs(project, schema)},
        names=lasting_names(last.names, successors(last.schema, schema, names), schema),
        created_by=user,
    )
