"""Removes the erased records from files, after the commit."""

import shutil
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet as pq

from mastering.blocking.models import PairRun
from mastering.engine.core.own_columns import name_among
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import RecordRef
from mastering.entities.models import ClusterRun, EditedCluster, Ledger, Publication
from mastering.entities.queries.changes import PUBLISHED_CLUSTERS
from mastering.entities.queries.published import refs_in
from mastering.jobs.models import ACTIVE, Job, Kind, State
from mastering.linking.models import LinkRun, MasterList
from mastering.projects.models import Project
from mastering.sources.models import PreparedRun
from mastering.upkeep.arrivals import results_folder
from mastering.upkeep.erasing.postgres import scrub_database
from mastering.upkeep.erasing.scope import Scope
from mastering.upkeep.models import Refresh


def scrub(job: Job, progress: Progress) -> None:
    """Scrubs the files.

    It can be run again from any point, and also finishes any earlier one that failed.
    """
    project, scope = job.project, unscrubbed(job.project)
    progress("Removing old files", 0.8)
    for kind in (PreparedRun, PairRun, ClusterRun, Ledger, MasterList):
        current = kind.current(project)
        for folder in (project.folder / kind.folder_name).glob("*"):
            if not current or folder != current.folder:
                shutil.rmtree(folder)
    # They lay over those files, and each names its cluster's first record.
    edited = EditedCluster.objects.filter(run__project=project)
    edited.exclude(run=ClusterRun.current(project)).delete()
    for folder in (results_folder(project), project.folder / LinkRun.folder_name):
        shutil.rmtree(folder, ignore_errors=True)
    for refresh in Refresh.objects.filter(source__project=project).exclude(job__state__in=ACTIVE):
        refresh.path.unlink(missing_ok=True)
    standing = {each.folder: each for each in Publication.standing(project)}
    for folder in (project.folder / Publication.folder_name).glob("*"):
        if folder in standing:
            _scrub_publication(standing[folder], scope)
        else:
            shutil.rmtree(folder)
    erasures = Job.objects.filter(project=project, kind=Kind.ERASURE)
    erasures.exclude(state=State.QUEUED).update(arguments={})
    scrub_database(progress)


def unscrubbed(project: Project) -> Scope:
    """Gives what is gone from the database, and may still be in files."""
    committed = Job.objects.filter(project=project, kind=Kind.ERASURE, result__isnull=False)
    every = [*committed.values_list("arguments", flat=True)]
    joined = {x: [y for each in every for y in each.get(x, ())] for x in Scope.__struct_fields__}
    return msgspec.convert(joined, Scope)


def _scrub_publication(publication: Publication, scope: Scope) -> None:
    """Rewrites a publication's files.

    A golden value that came from an erased record is blank until the next publication.
    """
    folder = publication.folder
    clusters, lineage, golden = (
        pq.ParquetFile(folder / f"{name}.parquet").read()
        for name in ("clusters", "lineage", "golden")
    )
    was_theirs = pc.field("entity_id").isin(pa.array(scope.entity_ids, pa.string()))
    outgrown = clusters.filter(was_theirs & _names_one(clusters, scope.outgrown))
    refs = [*scope.records, *scope.naming, *refs_in(outgrown)]
    is_erased = _names_one(clusters, refs)
    # In one piece, since a column of no pieces loses its type.
    theirs, lasting = (
        pc.field("entity_id").isin(clusters.filter(each)["entity_id"].combine_chunks())
        for each in (is_erased, ~is_erased)
    )
    is_tainted = theirs & (_names_one(lineage, refs) | pc.field("id").is_null())
    for cell in lineage.filter(is_tainted).to_pylist():
        name = name_among(cell["attribute"], golden.column_names)
        place = golden.column_names.index(name, 1)
        blanked = pc.if_else(pc.equal(golden["entity_id"], cell["entity_id"]), None, golden[place])
        golden = golden.set_column(place, name, blanked)
    if "warning" in lineage.column_names:  # These quote the values that lost, whoever's they are.
        lineage = _blanked(lineage, theirs, "other_values", "warning")
    _rewrite(folder / "golden.parquet", golden.filter(lasting))
    _rewrite(folder / "lineage.parquet", lineage.filter(~is_tainted))
    publication.records.remove(refs)
    rest = {*folder.glob("*.parquet")} - {*publication.records.paths, folder / "golden.parquet"}
    # The clusters come last, as they tell a second attempt what to remove.
    for path in sorted(rest, key=lambda each: each.name == PUBLISHED_CLUSTERS):
        table = pq.ParquetFile(path).read()
        _rewrite(path, table.filter(~_names_one(table, refs)))


def _blanked(table: pa.Table, where: pc.Expression, *names: str) -> pa.Table:
    columns = {name: pc.field(name) for name in table.column_names}
    columns |= {
        name: pc.if_else(where, pa.scalar(None, pa.string()), columns[name]) for name in names
    }
    return pyarrow.dataset.dataset(table).to_table(columns=columns)


def _names_one(table: pa.Table, refs: list[RecordRef]) -> pc.Expression:
    """Finds the records in `source` and `id`, or in two columns like `keep_source`, `keep_id`."""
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
