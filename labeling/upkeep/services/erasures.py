from django.db import transaction

from labeling.upkeep.erasing.files import unscrubbed
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.ledger import current_entity
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Project, Role
from mastering.sources.queries.records import record_values


def records_of_entity(project: Project, entity_id: str) -> list[RecordRef]:
    entity_id = current_entity(project, entity_id=entity_id)
    return [*Clusters(run_or_404(project)).records_of(entity_id).values()]


@transaction.atomic
def start_erasure(manager: Member, records: list[RecordRef]) -> Job:
    """A record that a refresh has removed can be erased too, and one whose erasure failed."""
    manager.require(Role.MANAGER)
    if not records:
        raise InputError("Name a record or an entity.")
    record_values(manager.project, [*set(records).difference(unscrubbed(manager.project))])
    manager.project.lock()
    return start_job(manager, Kind.ERASURE, records=records)
