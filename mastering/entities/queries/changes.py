"""Tells how the clusters differ from those of another run, or from the published ones."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mastering.engine.backends.dataset import dataset_of
from mastering.engine.core.arrays import distinct, offsets_for
from mastering.engine.core.own_columns import without_certainty
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.values import codes_of
from mastering.engine.identity.changes import Change, Moves, changes
from mastering.engine.identity.claims import ids_in
from mastering.engine.survivorship.entities import CLUSTER_COLUMNS
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries.clusters import Clusters, numbered
from mastering.entities.queries.published import id_changes
from mastering.entities.queries.stored_tables import Listed, store
from mastering.projects.models import Project
from mastering.projects.services.engine import backend_of
from mastering.projects.sql import query
from mastering.sources.derived import derived, save_value, value_in
from mastering.sources.models import RunWithRecords
from mastering.sources.prepared import row_pieces

PUBLISHED_CLUSTERS = "clusters.parquet"
MOST_IDS_CHANGED = 0.02
_COMPARED = "clusters.parquet"
_CHANGES = ("new", "removed", "changed")


def runs_on_disk(project: Project) -> list[ClusterRun]:
    """Gives the runs whose folders are still there, the newest first."""
    runs = ClusterRun.objects.filter(project=project).order_by("-pk")
    return [run for run in runs[: ClusterRun.kept_folders] if run.folder.exists()]


def count_each(values: pa.Array, kinds: list[str]) -> dict[str, int]:
    counted = {each["values"]: each["counts"] for each in pc.value_counts(values).to_pylist()}
    return {kind: counted.get(kind, 0) for kind in kinds}


def entity_changes(moves: Moves, count: int, earlier_count: int) -> dict[str, Any]:
    """Counts the entities by how they changed. The clusters that `moves` lacks have not."""
    before, after = moves
    old, new = codes_of(before), codes_of(after)
    kinds, far = changes(old, new), count - int(new.max(initial=-1) + 1)
    counts = count_each(kinds, [*Change])
    counts[Change.UNCHANGED] += far
    # A split counts once, however many parts it has.
    in_a_part = pc.equal(kinds, Change.SPLIT.value).take(new)
    counts[Change.SPLIT] = pc.count_distinct(before.filter(in_a_part)).as_py()
    counts["vanished"] = earlier_count - far - int(old.max(initial=-1) + 1)
    return {"entities": counts, "ids_changed": pc.not_equal(before, after).true_count}


class ChangedCluster(NamedTuple):
    entity_id: str
    change: str
    size: int
    came_from: list[str]


def _edits_to_kept_runs(run: ClusterRun) -> list[int]:
    return [Clusters(each).grouping for each in runs_on_disk(run.project)]


@derived("Compare the runs", _edits_to_kept_runs)
def _comparison(later: ClusterRun, folder: Path, number: int) -> None:
    earlier = ClusterRun.objects.get(project=later.project_id, number=number)
    before = earlier_ids(later, earlier)
    cluster_of, ids = numbered(Clusters(later).every_id())
    old_cluster_of, old_ids = numbered(before)
    kinds, is_known = changes(old_cluster_of, cluster_of), old_cluster_of >= 0
    own, old = split_keys(distinct(directed_keys(cluster_of[is_known], old_cluster_of[is_known])))
    came_from = pa.ListArray.from_arrays(offsets_for(own, len(ids)), old_ids.take(old))
    columns = [ids, kinds, np.bincount(cluster_of), came_from]
    store([pa.table(columns, names=ChangedCluster._fields)], folder / _COMPARED)
    save_value(folder, count_each(kinds, [*Change]))


def earlier_ids(run: RunWithRecords, earlier: ClusterRun) -> pa.Array:
    """Gives each of a run's records the id that it has in another run, or null."""
    with backend_of(run.project) as backend:
        pieces = map(run.records.names, row_pieces(run.records, backend))
        names = dataset_of(backend, backend.distribute(pieces))
        theirs = map(Clusters(earlier).table, row_pieces(earlier.records, backend))
        return ids_in(names, backend.distribute(theirs), "entity_id").whole()


class Comparison:
    """Lists the later run's clusters that changed.

    A paginator reads only the slice that it shows.
    """

    def __init__(self, earlier: ClusterRun, later: ClusterRun, only: Change | None = None) -> None:
        folder = _comparison(later, earlier.number)
        where = f"change = '{only}'" if only else f"change != '{Change.UNCHANGED}'"
        self._listed = Listed(folder / _COMPARED, where=where)
        self.counts = value_in(folder, dict[str, int])

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, part: slice) -> list[ChangedCluster]:
        return [ChangedCluster(**row) for row in self._listed[part]]


def published_clusters(publication: Publication | None) -> pa.Table:
    if publication is None:
        return pa.schema(dict.fromkeys(CLUSTER_COLUMNS, pa.string())).empty_table()
    return without_certainty(pq.ParquetFile(publication.folder / PUBLISHED_CLUSTERS).read())


@dataclass(frozen=True)
class Unpublished:
    """Tells what publishing would change."""

    counts: dict[str, int]
    published: int
    """This many records are published now."""

    @classmethod
    def of(cls, run: ClusterRun) -> "Unpublished":
        if Publication.current(run.project) is None:
            return cls.of_new(run.record_count)
        return value_in(_unpublished(run), cls)

    @classmethod
    def of_new(cls, records: int) -> "Unpublished":
        return cls(dict.fromkeys(_CHANGES, 0) | {"new": records}, 0)

    @classmethod
    def since(cls, earlier: Publication | None, later: Publication) -> "Unpublished":
        """Tells what a publication changed."""
        if earlier is None:
            return cls.of_new(later.record_count)
        return cls.by(query, earlier, "FROM file", file=later.folder / PUBLISHED_CLUSTERS)

    @classmethod
    def by(
        cls, ask: Callable[..., list[Any]], earlier: Publication, later: str, **tables: Any
    ) -> "Unpublished":
        """Counts the changes. `later` is our own SQL for the clusters, which `ask` runs."""
        sql = f"SELECT change, count(*) FROM ({id_changes('FROM published', later)}) GROUP BY 1"
        found = ask(sql, published=earlier.folder / PUBLISHED_CLUSTERS, **tables)
        return cls(dict.fromkeys(_CHANGES, 0) | dict(found), earlier.record_count)

    @property
    def warning(self) -> str:
        share = self.counts["changed"] / max(self.published, 1)
        if share <= MOST_IDS_CHANGED:
            return ""
        return (
            f"The entity id changes for {self.counts['changed']:,} of the published records, or "
            f"{share:.1%}. More than {MOST_IDS_CHANGED:.0%} is unusual."
        )


def _publishing_state(run: ClusterRun) -> object:
    current = Publication.current(run.project)
    return Clusters(run).grouping, current and current.pk


@derived("See what would change", _publishing_state)
def _unpublished(run: ClusterRun, folder: Path) -> None:
    current, names = Publication.current(run.project), [x.name for x in run.records.schema.sources]
    sources = pa.table({"source_of": range(len(names)), "source": names})
    later = """SELECT source, id, entity_id
        FROM members JOIN records USING (row) JOIN sources USING (source_of)"""
    found = current and Unpublished.by(Clusters(run).query, current, later, sources=sources)
    save_value(folder, found or Unpublished.of_new(run.record_count))


def rollback_counts(withdrawn: Publication, earlier: Publication | None) -> dict[str, int]:
    """Counts the records that are `new`, `removed` and `changed` once the earlier one is back."""
    if earlier is None:
        return dict.fromkeys(_CHANGES, 0) | {"removed": withdrawn.record_count}
    # An erasure rewrites the files.
    written = (earlier.folder / PUBLISHED_CLUSTERS).stat().st_mtime_ns
    return value_in(_taken_back(withdrawn, earlier.pk, str(written)), Unpublished).counts


@derived("See what would change")
def _taken_back(withdrawn: Publication, folder: Path, earlier: int, written: str) -> None:
    save_value(folder, Unpublished.since(withdrawn, Publication.objects.get(pk=earlier)))
