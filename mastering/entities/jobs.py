from typing import Any

from mastering.engine.core.progress import Progress
from mastering.entities.services.publications import publish
from mastering.jobs.models import Job, Kind
from mastering.jobs.runner import runs


@runs(Kind.PUBLICATION)
def publish_run(job: Job, progress: Progress) -> dict[str, Any]:
    publication, warning = publish(job, progress)
    return {
        "publication": publication.number,
        "records": publication.record_count,
        "entities": publication.entity_count,
        "changes": publication.changes,
        "warning": warning or None,
    }
