"""Makes the merge list ahead, for a program that does not want a request to wait for it."""

from typing import Any

from mastering.engine.core.progress import Progress
from mastering.entities.queries import run_or_404
from mastering.jobs.models import Job, Kind
from mastering.jobs.runner import runs
from mastering.merging.queries import merge_rows, report_of, suppressed_rows
from mastering.projects.services.engine import backend_of


@runs(Kind.MERGE_LIST)
def make_merge_list(job: Job, progress: Progress) -> dict[str, Any]:
    run = run_or_404(job.project)
    with backend_of(job.project):
        progress("Counting the patterns of agreement", 0)
        report_of(run)
        progress("Choosing the records to keep", 0.3)
        return {"to_drop": len(merge_rows(run)), "suppressed": len(suppressed_rows(run))}
