import msgspec
from django.db import transaction

from mastering.engine.core.errors import InputError
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Role
from mastering.sources.queries.records import record_values
from mastering.upkeep.erasing.files import unscrubbed
from mastering.upkeep.erasing.lists import with_list_rows
from mastering.upkeep.erasing.parties import with_parties
from mastering.upkeep.erasing.scope import Scope


@transaction.atomic
def start_erasure(manager: Member, scope: Scope) -> Job:
    """Queues an erasure.

    A record that a refresh has removed can be erased too. Any erasure ends a failed one.
    """
    manager.require(Role.MANAGER)
    scope, unfinished = with_list_rows(manager.project, scope), unscrubbed(manager.project)
    if scope.is_empty and unfinished.is_empty:
        raise InputError("Name a record, or an entity that has one left to erase.")
    record_values(manager.project, [*{*scope.records} - {*unfinished.records}])
    manager.project.lock()
    scope = with_parties(manager.project, scope)
    return start_job(manager, Kind.ERASURE, **msgspec.to_builtins(scope))
