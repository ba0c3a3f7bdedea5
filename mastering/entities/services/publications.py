"""Publishing freezes the current results for other systems. Only it retires an id."""

from collections.abc import Callable, Mapping

from django.db import transaction

from mastering.blocking.models import NOT_REFITTED
from mastering.blocking.store import UNSUPERVISED_FILE
from mastering.engine.core.allocator import give_back_freed_memory
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress
from mastering.engine.core.writing import Rows, write_parquet
from mastering.entities.models import ClusterRun, Happening, Publication, Series
from mastering.entities.queries import check_on_run, current_outputs
from mastering.entities.queries.changes import PUBLISHED_CLUSTERS, Unpublished
from mastering.entities.queries.clusters import cluster_count
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.published import Published
from mastering.entities.services.ledger import enter_publication, note_each
from mastering.entities.subjects import publishable
from mastering.jobs.models import Job, Kind
from mastering.jobs.queries import active_kinds
from mastering.jobs.services import start_job
from mastering.jobs.webhooks import announce
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.projects.services.engine import backend_of


@transaction.atomic
def start_publication(manager: Member, seen: str | None = None) -> Job:
    """Queues a publication.

    The job checks the version `seen` again, since a run may be ahead of it in the queue.
    """
    manager.require(Role.MANAGER)
    manager.project.lock()
    return start_job(manager, Kind.PUBLICATION, seen=seen)


def publish(
    job: Job,
    tables_of: Callable[[ClusterRun], Mapping[str, Callable[[], Rows]]],
    progress: Progress,
) -> tuple[Publication, str]:
    """Publishes, as a job. It also gives a warning if many ids changed."""
    project = job.project
    run = ClusterRun.current(project)
    if run is None:
        raise InputError("There are no results to publish yet. Find duplicates first.")
    if not run.is_upgraded:
        raise InputError(NOT_REFITTED)
    current, fingerprint = Publication.current(project), Freshness(run).results
    if current and current.is_upgraded and current.fingerprint == fingerprint:
        return current, ""  # another would only empty the file of changes
    publishable.read(project).require(job.arguments.get("seen"))
    progress("Making golden records", 0)
    check_on_run(current_outputs(project).survivorship, run)
    publication = Publication.objects.create(
        project=project,
        number=Publication.objects.filter(project=project).count() + 1,
        run=run,
        record_count=run.record_count,
        entity_count=cluster_count(run),
        follows=current.number if current else 0,
        changes={},
        inputs=fingerprint.stored,
        published_by=job.started_by,
    )
    publication.create_folder()
    run.records.link_into(publication.folder)
    if run.pair_run:
        (publication.folder / UNSUPERVISED_FILE).hardlink_to(run.folder / UNSUPERVISED_FILE)
    with backend_of(project):
        tables = tables_of(run)
        for done, (name, rows) in enumerate(tables.items()):
            progress(f"Writing {name}", 0.1 + 0.8 * done / len(tables))
            with (publication.folder / f"{name}.parquet").open("wb") as file:
                write_parquet(rows(), file)
    del tables, rows
    give_back_freed_memory()  # DuckDB cannot reuse what the records took
    progress("Entering the ids in the ledger", 0.9)
    difference = Unpublished.since(current, publication)
    publication.changes = difference.counts
    publication.save(update_fields=["changes"])
    enter_publication(project, publication.number, publication.folder / PUBLISHED_CLUSTERS)
    _note_takeover(project, publication.follows, f"publication {publication.number}")
    announce(project.pk, "published", publication=publication.number, changes=publication.changes)
    return publication, difference.warning


def plan_rollback(project: Project, number: int) -> tuple[Publication, Publication | None]:
    """Gives the publication that would be withdrawn, and the one that would be current."""
    withdrawn, earlier, *_ = [*Publication.standing(project)[:2], None, None]
    if Kind.PUBLICATION in active_kinds(project) or not withdrawn or withdrawn.number != number:
        raise InputError("Only the current publication can be rolled back, once it is written.")
    if earlier and not earlier.folder.exists():
        raise InputError(f"Only the last {Publication.kept_folders} publications keep their files.")
    return withdrawn, earlier


@transaction.atomic
def roll_back(manager: Member, number: int) -> Publication | None:
    """Withdraws the current publication, and gives the one before it, which is now current."""
    manager.require(Role.MANAGER)
    project = manager.project
    project.lock()
    withdrawn, earlier = plan_rollback(project, number)
    withdrawn.is_rolled_back = True
    withdrawn.save()
    if earlier:
        _note_takeover(project, number, f"rolling back publication {number}")
    announce(project.pk, "rolled_back", publication=number)
    audit(manager, "publication rolled back", publication=withdrawn.pk)
    return earlier


def _note_takeover(project: Project, earlier: int, cause: str) -> None:
    """Notes how the ids differ from those of the publication that was current until now."""
    published = Published.of(project)
    if len(published.numbers) == 1:
        return
    for series in Series:
        retired = published.ids_only_in(series, earlier, published.current)
        note_each(project, series, Happening.RETIRED, retired, cause)
        restored = published.ids_only_in(series, published.current, earlier, new_too=False)
        note_each(project, series, Happening.RESTORED, restored, cause)
