import shutil
from pathlib import Path
from typing import Any

from django.db import transaction

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.reading.limits import check_file_size
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries.changes import Unpublished
from mastering.jobs.models import Job, Kind
from mastering.jobs.runner import runs
from mastering.jobs.secrets import unseal
from mastering.related.services import attach_table
from mastering.sources.connectors import connector_for
from mastering.upkeep.arrivals import match_file
from mastering.upkeep.erasing import erase
from mastering.upkeep.erasing.files import scrub
from mastering.upkeep.folders import check_allowed
from mastering.upkeep.models import Refresh
from mastering.upkeep.refreshing import apply_refresh
from mastering.upkeep.services.feeds import feed_of
from mastering.upkeep.tombstones import are_erased
from mastering.workflow.jobs import publish_run

runs(Kind.ERASURE, then=scrub)(erase)
runs(Kind.MATCH_FILE)(match_file)


@runs(Kind.RELATED_IMPORT)
def import_related_table(job: Job, progress: Progress) -> dict[str, Any]:
    return attach_table(job, are_erased, progress)


@runs(Kind.REFRESH)
def refresh_source(job: Job, progress: Progress) -> dict[str, Any]:
    refresh = Refresh.objects.get(pk=job.arguments["refresh"])
    if not refresh.path.exists():
        _fetch(job, refresh, part_of(progress, 0, 0.1))
    summary = apply_refresh(job, refresh, part_of(progress, 0.1, 0.9))
    transaction.on_commit(lambda: refresh.path.unlink(missing_ok=True), robust=True)
    if "run" in summary and _may_publish(refresh):
        summary["publication"] = publish_run(job, part_of(progress, 0.9, 1))["publication"]
    return summary


def _fetch(job: Job, refresh: Refresh, progress: Progress) -> None:
    """Fetches under another name first, so that a restarted job does not take half a file."""
    if fault := job.arguments.get("fault"):
        raise InputError(fault)
    if path := job.arguments.get("path"):
        check_allowed(Path(path))
        try:
            check_file_size(Path(path).stat().st_size)
            shutil.copyfile(path, job.upload)
        except OSError as error:
            raise InputError(f"{path} cannot be copied: {error.strerror}.") from error
    elif (feed := feed_of(refresh.source)).query:
        connector_for(unseal(feed.sealed_url)).fetch(feed.query, job.upload, progress)
    else:
        raise InputError("The source no longer has a query.")
    job.upload.replace(refresh.path)


def _may_publish(refresh: Refresh) -> bool:
    """Tells whether few enough ids would change.

    It compares with what is published, so a manager's unpublished changes count too.
    """
    project, limit = refresh.source.project, feed_of(refresh.source).publish_within
    run, current = ClusterRun.current(project), Publication.current(project)
    if limit is None or run is None or current is None:
        return False
    counts = Unpublished.of(run).counts
    return 100 * counts["changed"] <= limit * current.record_count
