"""After the commit: removes the records from files, and from what Postgres has not yet reused."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from django.apps import apps
from django.db import OperationalError, ProgrammingError, connection
from psycopg.errors import LockNotAvailable

from labeling.upkeep.arrivals import results_folder
from labeling.upkeep.models import Refresh
from mastering.blocking.models import PairRun
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import RecordRef
from mastering.entities.models import ClusterRun, Publication
from mastering.jobs.models import ACTIVE, Job, Kind, State
from mastering.projects.models import Project
from mastering.sources.models import PreparedRun


def scrub(job: Job, progress: Progress) -> None:
    """It can be run again from any point, and also finishes any earlier one that failed."""
    project, refs = job.project, unscrubbed(job.project)
    progress("Removing old files", 0.8)
    for kind in (PreparedRun, PairRun, ClusterRun):
        current = kind.current(project)
        for folder in (project.folder / kind.folder_name).glob("*"):
            if not current or folder != current.folder:
                shutil.rmtree(folder)
    shutil.rmtree(results_folder(project), ignore_errors=True)
    for refresh in Refresh.objects.filter(source__project=project).exclude(job__state__in=ACTIVE):
        refresh.path.unlink(missing_ok=True)
    standing = {each.folder: each for each in Publication.standing(project)}
    for folder in (project.folder / Publication.folder_name).glob("*"):
        if folder in standing:
            _scrub_publication(standing[folder], refs)
        else:
            shutil.rmtree(folder)
    erasures = Job.objects.filter(project=project, kind=Kind.ERASURE)
    erasures.exclude(state=State.QUEUED).update(arguments={})
    progress("Rewriting the database's files", 0.9)
    _scrub_database(progress)


def unscrubbed(project: Project) -> list[RecordRef]:
    """The records that are gone from the database, and may still be in files."""
    committed = Job.objects.filter(project=project, kind=Kind.ERASURE, result__isnull=False)
    return [RecordRef(*ref) for job in committed for ref in job.arguments.get("records", ())]


def _scrub_publication(publication: Publication, refs: list[RecordRef]) -> None:
    """A golden value that came from an erased record is blank until the next publication."""
    folder = publication.folder
    clusters, lineage, golden = (
        pq.ParquetFile(folder / f"{name}.parquet").read()
        for name in ("clusters", "lineage", "golden")
    )
    is_erased = _names_one(clusters, refs)
    # In one piece, since a column of no pieces loses its type.
    theirs, lasting = (
        pc.field("entity_id").isin(clusters.filter(each)["entity_id"].combine_chunks())
        for each in (is_erased, ~is_erased)
    )
    is_tainted = theirs & (_names_one(lineage, refs) | pc.field("id").is_null())
    for cell in lineage.filter(is_tainted).to_pylist():
        place = golden.column_names.index(cell["attribute"], 1)
        blanked = pc.if_else(pc.equal(golden["entity_id"], cell["entity_id"]), None, golden[place])
        golden = golden.set_column(place, cell["attribute"], blanked)
    _rewrite(folder / "golden.parquet", golden.filter(lasting))
    _rewrite(folder / "lineage.parquet", lineage.filter(~is_tainted))
    publication.records.remove(refs)
    for path in {*folder.glob("*.parquet")} - {
        *publication.records.paths,
        folder / "golden.parquet",
    }:
        table = pq.ParquetFile(path).read()
        _rewrite(path, table.filter(~_names_one(table, refs)))


def _names_one(table: pa.Table, refs: list[RecordRef]) -> pc.Expression:
    """In `source` and `id`, or in any two columns like `keep_source` and `keep_id`."""
    prefixes = [x.removesuffix("source") for x in table.column_names if x.endswith("source")]
    named = pa.array(["\0".join(ref) for ref in refs], pa.string())
    found = pc.scalar(False)
    for prefix in prefixes:
        both = pc.field(f"{prefix}source"), pc.field(f"{prefix}id"), "\0"
        found |= pc.binary_join_element_wise(*both).isin(named)
    return found


def _rewrite(path: Path, table: pa.Table) -> None:
    draft = path.with_suffix(".partial")
    pq.write_table(table, draft, row_group_size=50_000)
    draft.replace(path)


def _scrub_database(progress: Progress) -> None:
    """Deleted rows linger in a table's file, in the planner's samples and in the log of writes."""
    ours = (each for each in apps.get_models() if not each.__module__.startswith("django."))
    with connection.cursor() as cursor:
        for table in (connection.ops.quote_name(each._meta.db_table) for each in ours):
            while not _rewritten(table):
                progress("Waiting for other projects' jobs to end", 0.9)
                time.sleep(1)
        # Only a superuser may do the rest, as Samewise is in its embedded Postgres.
        with suppress(ProgrammingError):
            cursor.execute("VACUUM FULL pg_statistic")
            for _ in range(2):
                cursor.execute("SELECT pg_switch_wal()")
                cursor.execute("CHECKPOINT")


def _rewritten(table: str) -> bool:
    """It gives up quickly, since every request would queue behind it while it waited for a lock."""
    with connection.cursor() as cursor:
        cursor.execute("SET lock_timeout = '200ms'")
        try:
            cursor.execute(f"VACUUM (FULL, ANALYZE) {table}")
        except OperationalError as error:
            if not isinstance(error.__cause__, LockNotAvailable):
                raise
            return False
        finally:
            cursor.execute("RESET lock_timeout")
    return True
