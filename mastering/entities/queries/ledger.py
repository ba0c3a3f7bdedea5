"""What became of entity ids."""

import re
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max, Q

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import RecordRef
from mastering.entities.models import ClusterRun, EntityEvent, Happening, Minting
from mastering.entities.queries.clusters import Cluster, Clusters
from mastering.projects.models import Project


class Entry(NamedTuple):
    at: datetime
    entity_id: str
    happening: str
    other_id: str
    cause: str


def last_minted(project: Project) -> int:
    mintings = Minting.objects.filter(project=project)
    return int(mintings.aggregate(last=Max("last", default=0))["last"])


def successor(clusters: Clusters, entity_id: str) -> Cluster | None:
    """The cluster that has this id, or the one that it went into.

    The latest merge of an id that is gone names an id that outlived it, so the walk ends.
    """
    merges = EntityEvent.objects.filter(
        project=clusters.run.project_id, happening=Happening.MERGED_INTO
    )
    since, entity_id = 0, entity_id.replace("\0", "")
    while not (cluster := clusters.named([entity_id]).get(entity_id)):
        merge = merges.filter(entity_id=entity_id, pk__gt=since).order_by("pk").last()
        if merge is None:
            return None
        entity_id, since = merge.other_id, merge.pk
    return cluster


def current_entity(project: Project, source: str = "", key: str = "", entity_id: str = "") -> str:
    """That of a record, or the one that an entity id has become."""
    run, ref = ClusterRun.current(project), RecordRef(source, key)
    if entity_id:
        if run and (cluster := successor(Clusters(run), entity_id)):
            return cluster.entity_id
        raise InputError(f"There is no entity {quoted(entity_id)}.")
    if run and (found := Clusters(run).entities_of([ref])):
        return found[ref]
    raise InputError(f"The current clusters have no record {quoted(key)} in {quoted(source)}.")


def history(project: Project, entity_id: str) -> list[Entry]:
    """Oldest first."""
    events = EntityEvent.objects.filter(
        Q(entity_id=entity_id) | Q(other_id=entity_id), project=project
    ).order_by("pk")
    entries = [Entry(x.created_at, x.entity_id, x.happening, x.other_id, x.cause) for x in events]
    if ours := re.fullmatch(r"E([0-9]{7,15})", entity_id):
        mintings = Minting.objects.filter(project=project, last__gte=int(ours[1]))
        if minting := mintings.order_by("last").first():
            entries.insert(0, Entry(minting.created_at, entity_id, "minted", "", minting.cause))
    return entries
