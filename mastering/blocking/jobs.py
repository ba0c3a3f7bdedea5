from typing import Any

import msgspec

from mastering.blocking.models import Estimate
from mastering.blocking.queries import required_blocking
from mastering.engine.blocking.estimate import estimate_pairs
from mastering.engine.core.progress import Progress, part_of
from mastering.jobs.models import Job, Kind
from mastering.jobs.runner import runs
from mastering.sources.prepared import load_index, prepared_run
from mastering.sources.queries import required_version


@runs(Kind.ESTIMATE)
def estimate(job: Job, progress: Progress) -> dict[str, Any]:
    project = job.project
    data, blocking = required_version(project), required_blocking(project)
    index = load_index(prepared_run(data, part_of(progress, 0, 0.2)))
    figures: dict[str, Any] = msgspec.to_builtins(
        estimate_pairs(index, blocking.model, project.seed, part_of(progress, 0.2, 1))
    )
    Estimate.objects.create(
        project=project, schema_version=data, blocking_version=blocking, figures=figures
    )
    return figures
