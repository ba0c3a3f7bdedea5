"""Tells how the clusters differ from those of another run, or from the published ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mastering.engine.core.own_columns import without_certainty
from mastering.engine.core.values import codes_of
from mastering.engine.identity.changes import Change, changes, id_changes
from mastering.engine.identity.claims import ids_for
from mastering.engine.survivorship.entities import CLUSTER_COLUMNS
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries.clusters import Clusters, numbered
from mastering.projects.models import Project

PUBLISHED_CLUSTERS = "clusters.parquet"
MOST_IDS_CHANGED = 0.02


def runs_on_disk(project: Project) -> list[ClusterRun]:
    """Gives the runs whose folders are still there, the newest first."""
    runs = ClusterRun.objects.filter(project=project).order_by("-pk")
    return [run for run in runs[: ClusterRun.kept_folders] if run.folder.exists()]


def count_each(values: pa.Array, kinds: list[str]) -> dict[str, int]:
    counted = {each["values"]: each["counts"] for each in pc.value_counts(values).to_pylist()}
    return {kind: counted.get(kind, 0) for kind in kinds}


def entity_changes(before: pa.Array, after: pa.Array, earlier_count: int) -> dict[str, Any]:
    """Counts the entities by how they changed, given each record's earlier and later id."""
    old, new = codes_of(before), codes_of(after)
    kinds = changes(old, new)
    counts = count_each(kinds, [*Change])
    # A split counts once, however many parts it has.
    in_a_part = pc.equal(kinds, Change.SPLIT.value).take(new)
    counts[Change.SPLIT] = pc.count_distinct(before.filter(in_a_part)).as_py()
    counts["vanished"] = earlier_count - int(old.max(initial=-1) + 1)
    return {"entities": counts, "ids_changed": pc.not_equal(before, after).true_count}


class ChangedCluster(NamedTuple):
    entity_id: str
    change: str
    size: int
    came_from: list[str]


class Comparison:
    """Lists the later run's clusters that changed.

    A paginator reads only the slice that it shows.
    """

    def __init__(self, earlier: ClusterRun, later: ClusterRun, only: str = "") -> None:
        self._before = ids_for(later.records.names(), Clusters(earlier).table())
        self._cluster_of, self._ids = numbered(Clusters(later).every_id())
        self._changes = changes(numbered(self._before)[0], self._cluster_of)
        wanted = [only] if only else [each for each in Change if each is not Change.UNCHANGED]
        self._listed = np.flatnonzero(pc.is_in(self._changes, pa.array(wanted)))
        self.counts = count_each(self._changes, [*Change])

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, part: slice) -> list[ChangedCluster]:
        found = []
        for cluster in self._listed[part].tolist():
            before = self._before.filter(self._cluster_of == cluster)
            came_from = sorted(before.drop_null().unique().to_pylist())
            named = (self._ids[cluster].as_py(), self._changes[cluster].as_py())
            found.append(ChangedCluster(*named, len(before), came_from))
        return found


def published_clusters(publication: Publication | None) -> pa.Table:
    if publication is None:
        return pa.schema(dict.fromkeys(CLUSTER_COLUMNS, pa.string())).empty_table()
    return without_certainty(pq.ParquetFile(publication.folder / PUBLISHED_CLUSTERS).read())


@dataclass(frozen=True)
class Unpublished:
    """Tells what publishing would change."""

    clusters: pa.Table
    published: pa.Table

    @classmethod
    def of(cls, run: ClusterRun) -> Self:
        return cls(Clusters(run).table(), published_clusters(Publication.current(run.project)))

    @cached_property
    def counts(self) -> dict[str, int]:
        changed = id_changes(self.published, self.clusters)["change"]
        return count_each(changed, ["new", "removed", "changed"])

    @property
    def warning(self) -> str:
        share = self.counts["changed"] / max(len(self.published), 1)
        if share <= MOST_IDS_CHANGED:
            return ""
        return (
            f"The entity id changes for {self.counts['changed']:,} of the published records, or "
            f"{share:.1%}. More than {MOST_IDS_CHANGED:.0%} is unusual."
        )
