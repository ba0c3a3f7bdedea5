import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from django.http import Http404

from mastering.engine.core.records import RecordRef
from mastering.engine.results import CLUSTER_COLUMNS
from mastering.entities.models import ClusterRun
from mastering.projects.downloads import Export, Rows
from mastering.projects.models import Project

MEMBERS_FILE = "members.parquet"
CLUSTERS_FILE = "clusters.parquet"
GOLDEN_FILE = "golden.parquet"


class Cluster(NamedTuple):
    entity_id: str
    size: int
    score: float | None
    """The mean score of the pairs inside it."""
    preview: str
    fingerprint: str


_SELECT = f"SELECT {', '.join(Cluster._fields)} FROM file"


def fingerprint(records: Iterable[RecordRef]) -> str:
    """The same for the same records, in any run."""
    return hashlib.blake2b(msgspec.json.encode(sorted(records)), digest_size=16).hexdigest()


@dataclass(frozen=True)
class ClusterList:
    """Some of a run's clusters, least sure first. A paginator reads only the slice it shows."""

    run: ClusterRun
    smallest: int = 1
    largest: int | None = None
    only: list[str] | None = None
    excluding: list[str] | None = None
    """Both hold fingerprints."""
    containing: str = ""

    def __len__(self) -> int:
        count: int = self._query("SELECT count(*) FROM file", "")[0][0]
        return count

    def __getitem__(self, part: slice) -> list[Cluster]:
        start = part.start or 0
        order = f"ORDER BY score NULLS LAST, entity_id LIMIT {part.stop - start:d} OFFSET {start:d}"
        return [Cluster(*row) for row in self._query(_SELECT, order)]

    def after(self, cluster: Cluster) -> Cluster | None:
        """The next one in the list's order, or else its first."""
        position = "(coalesce(score, 2), entity_id)"
        order = f"AND entity_id != ? ORDER BY {position} < (?, ?), {position} LIMIT 1"
        score = 2 if cluster.score is None else cluster.score
        rows = self._query(_SELECT, order, cluster.entity_id, score, cluster.entity_id)
        return Cluster(*rows[0]) if rows else None

    def _query(self, select: str, ending: str, *last: object) -> list[Any]:
        conditions = {
            "size >= ?": self.smallest,
            "size <= ?": self.largest,
            "fingerprint IN (SELECT unnest(?::text[]))": self.only,
            "fingerprint NOT IN (SELECT unnest(?::text[]))": self.excluding,
            "contains(lower(entity_id || ' ' || preview), lower(?))": self.containing or None,
        }
        used = {sql: value for sql, value in conditions.items() if value is not None}
        sql = f"{select} WHERE {' AND '.join(used)} {ending}"
        return self.run.query(CLUSTERS_FILE, sql, [*used.values(), *last])


def run_or_404(project: Project) -> ClusterRun:
    run = ClusterRun.current(project)
    if run is None:
        raise Http404("There are no clusters yet. Train and cluster first.")
    return run


def cluster_or_404(run: ClusterRun, entity_id: str) -> Cluster:
    rows = run.query(CLUSTERS_FILE, f"{_SELECT} WHERE entity_id = ?", [entity_id])
    if not rows:
        raise Http404("The current clusters have no such entity.")
    return Cluster(*rows[0])


def records_of(run: ClusterRun, cluster: Cluster) -> list[RecordRef]:
    sql = "SELECT source, id FROM file WHERE entity_id = ?"
    return [RecordRef(*row) for row in run.query(MEMBERS_FILE, sql, [cluster.entity_id])]


CLUSTERS_EXPORT = Export(
    "clusters.csv",
    "Every record, with the id of its entity.",
    lambda project: Rows.from_parquet(run_or_404(project).folder / MEMBERS_FILE, CLUSTER_COLUMNS),
)
GOLDEN_EXPORT = Export(
    "golden.csv",
    "One row for each entity: its most complete record, with blanks filled from the others.",
    lambda project: Rows.from_parquet(run_or_404(project).folder / GOLDEN_FILE),
)
