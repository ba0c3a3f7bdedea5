from collections.abc import Callable

import msgspec
from django.contrib.auth.models import User
from django.db import transaction
from msgspec.structs import replace

from mastering.engine.core.schema import Schema, ValueRule
from mastering.engine.preparing.checking import checked_schema
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.models import SchemaVersion
from mastering.sources.queries import required_version, sources_of, sources_with_specs


@transaction.atomic
def change_schema(manager: Member, change: Callable[[Schema], Schema]) -> Schema:
    """`change` gets the schema under the project's lock, so two managers' changes both last."""
    manager.require(Role.MANAGER)
    project = manager.project
    project.lock()
    before = required_version(project).schema
    after = checked_schema(change(before), dict(sources_of(project).values_list("name", "columns")))
    if after != before:
        audit(manager, "schema changed", version=add_version(project, manager.user, after).pk)
    return after


def set_value_rule(manager: Member, rule: ValueRule, *, in_force: bool = True) -> None:
    """It takes the place of an earlier word on the same value."""

    def change(schema: Schema) -> Schema:
        same = (rule, replace(rule, allowed=not rule.allowed))
        others = tuple(each for each in schema.value_rules if each not in same)
        return replace(schema, value_rules=(*others, rule) if in_force else others)

    change_schema(manager, change)


def start_cleaning(manager: Member) -> Job:
    manager.require(Role.MANAGER)
    return start_job(manager, Kind.CLEANING)


def add_version(project: Project, user: User, schema: Schema) -> SchemaVersion:
    spec = msgspec.to_builtins(schema)
    rows = {str(source.pk): source.drift for source, _ in sources_with_specs(project, schema)}
    return SchemaVersion.objects.create(project=project, spec=spec, rows=rows, created_by=user)
