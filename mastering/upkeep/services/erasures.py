import msgspec
from django.db import transaction

from mastering.engine.core.errors import InputError
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Role
from mastering.sources.queries.records import record_values
from mastering.upkeep.erasing.files import unscrubbed
from mastering.upkeep.erasing.parties import with_parties
from mastering.upkeep.erasing.scope import Scope


@transaction.atomic
def start_erasure(manager: Member, scope: Scope) -> Job:
    """A record that a refresh has removed can be erased too. Any erasure ends a failed one."""
    manager.require(Role.MANAGER)
    unfinished = unscrubbed(manager.project)
    if not (scope.records or unfinished.records):
        raise InputError("Name a record, or an entity that has one left to erase.")
    record_values(manager.project, [*{*scope.records} - {*unfinished.records}])
    manager.project.lock()
    scope = with_parties(manager.project, scope)
    return start_job(manager, Kind.ERASURE, **msgspec.to_builtins(scope))
