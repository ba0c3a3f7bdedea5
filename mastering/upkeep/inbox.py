"""Lists what refreshes changed and nobody has seen: clusters, and records under a decision."""

from collections.abc import Collection, Iterator

import pyarrow as pa
from django.db import transaction
from psycopg.types.json import Jsonb

from labeling.clusters.models import ChangedCluster
from labeling.clusters.queries.queue import ClusterFilter, Queue, Show
from mastering.engine.core.values import codes_of
from mastering.engine.identity.changes import Change, Moves, changes
from mastering.entities.queries.clusters import ClusterList, Clusters
from mastering.projects.models import Member, Project, Role
from mastering.projects.rows import execute
from mastering.projects.services.audit import audit
from mastering.upkeep.rechecks import open_rechecks

_MOST_ORIGINS = 5
# The ORM takes several times as long over thousands of rows.
_NOTE_CHANGES = f"""
INSERT INTO {ChangedCluster._meta.db_table} (project_id, entity_id, change, new_records, came_from)
SELECT %s, * FROM jsonb_to_recordset(%s)
    AS changed (entity_id text, change text, new_records integer, came_from text[])
ON CONFLICT (project_id, entity_id) DO UPDATE SET (change, new_records, came_from)
    = (excluded.change, excluded.new_records, excluded.came_from)
"""


def changed_clusters(clusters: Clusters) -> ClusterList:
    return Queue(clusters, ClusterFilter()).listed(Show.CHANGED)


def note_changes(project: Project, moves: Moves) -> None:
    """Puts the clusters that a refresh changed in the inbox."""
    execute(_NOTE_CHANGES, [project.pk, Jsonb([*_changed(*moves)])])


def _changed(before: pa.Array, after: pa.Array) -> Iterator[dict[str, object]]:
    """Yields the clusters that changed.

    A new record that matches nothing leaves nothing to check, and is passed over.
    """
    if not len(after):
        return
    cluster_of = codes_of(after)
    change = changes(codes_of(before), cluster_of).take(cluster_of)
    records = pa.table({"id": after, "change": change, "before": before})
    listed = records.group_by(["id", "change"], use_threads=False).aggregate([("before", "list")])
    for entity_id, kind, earlier in zip(*listed.to_pydict().values(), strict=True):
        if kind != Change.UNCHANGED and earlier != [None]:
            yield {
                "entity_id": entity_id,
                "change": kind,
                "new_records": earlier.count(None),
                "came_from": sorted({*filter(None, earlier)})[:_MOST_ORIGINS],
            }


@transaction.atomic
def clear_inbox(
    verifier: Member, entity_ids: Collection[str] | None, recheck_ids: Collection[int] | None
) -> None:
    """Takes these out of the inbox, where None stands for all. It decides nothing about them."""
    verifier.require(Role.VERIFIER)
    project = verifier.project
    project.lock()
    clusters, rechecks = ChangedCluster.objects.filter(project=project), open_rechecks(project)
    if entity_ids is not None:
        clusters = clusters.filter(entity_id__in=entity_ids)
    if recheck_ids is not None:
        rechecks = rechecks.filter(pk__in=recheck_ids)
    cleared, checked = clusters.delete()[0], rechecks.update(checked_by=verifier.user)
    if cleared or checked:
        audit(verifier, "inbox cleared", clusters=cleared, records=checked)
