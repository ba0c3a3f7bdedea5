"""Tells where an old id leads: to whatever now holds most of the records that it had.

Those are the records that it was published with. An id that was never published has the ones that
it held when it ended. No merge is followed, so an experiment in between leaves no trace.
"""

import re
from collections import Counter
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max, Q

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import RecordRef
from mastering.entities.models import ENDINGS, ClusterRun, EntityEvent, Minting, Series
from mastering.entities.queries.clusters import Cluster, Clusters
from mastering.entities.queries.groups import Groups
from mastering.entities.queries.published import Published
from mastering.projects.models import Project


class Entry(NamedTuple):
    at: datetime
    entity_id: str
    happening: str
    other_id: str
    cause: str


def last_minted(project: Project, series: Series = Series.ENTITY) -> int:
    mintings = Minting.objects.filter(project=project, series=series)
    return int(mintings.aggregate(last=Max("last", default=0))["last"])


def leads_to(now: Clusters | Groups, an_id: str) -> str | None:
    """Gives the id that an id leads to, or None if its records are gone or it had none."""
    project, an_id = now.run.project, an_id.replace("\0", "")
    published = Published.of(project)
    endings = EntityEvent.objects.filter(project=project, series=now.series, happening__in=ENDINGS)
    while not now.has(an_id):
        records = published.records_of(now.series, an_id)
        if records is None:
            ending = endings.filter(entity_id=an_id).order_by("pk").last()
            if ending is None:
                return None
            if ending.records is None:  # release 0.1.0 noted only what it was merged into
                an_id, endings = ending.other_id, endings.filter(pk__gt=ending.pk)
                continue
            records = ending.refs
        counts = Counter(now.ids_of(records).values())
        return min(counts, key=lambda each: (-counts[each], each), default=None)
    return an_id


def successor(clusters: Clusters, entity_id: str) -> Cluster | None:
    """Gives the cluster that an old id has become. A restored id has become no other."""
    found = None if is_restored(clusters, entity_id) else leads_to(clusters, entity_id)
    return clusters.named([found])[found] if found else None


def is_restored(now: Clusters | Groups, an_id: str) -> bool:
    """Tells whether a rollback has brought it back, though the current run does not have it."""
    an_id = an_id.replace("\0", "")
    return not now.has(an_id) and Published.of(now.run.project).is_restored(now.series, an_id)


def current_id(now: Clusters | Groups, an_id: str) -> str:
    """Gives the id that other systems should use, to which a restored id is live."""
    if found := an_id if is_restored(now, an_id) else leads_to(now, an_id):
        return found
    if was_given_out(now.run.project, an_id, now.series):
        raise InputError(f"The records that {quoted(an_id)} had are all gone.")
    raise InputError(f"There is no {now.series.label.lower()} {quoted(an_id)}.")


def current_entity(project: Project, source: str = "", key: str = "", entity_id: str = "") -> str:
    """Gives the entity of a record, or the one that an entity id leads to."""
    run, ref = ClusterRun.current(project), RecordRef(source, key)
    if run is None:
        raise InputError("There are no results yet. Find duplicates first.")
    if entity_id:
        return current_id(Clusters(run), entity_id)
    if found := Clusters(run).entities_of([ref]):
        return found[ref]
    raise InputError(f"The current results have no record {quoted(key)} in {quoted(source)}.")


def was_given_out(project: Project, an_id: str, series: Series = Series.ENTITY) -> bool:
    if history(project, an_id, series):
        return True
    return Published.of(project).records_of(series, an_id) is not None


def history(project: Project, an_id: str, series: Series = Series.ENTITY) -> list[Entry]:
    """Gives all that happened to an id, the oldest first."""
    if "\0" in an_id or not an_id:
        return []
    events = EntityEvent.objects.filter(
        Q(entity_id=an_id) | Q(other_id=an_id), project=project, series=series
    ).order_by("pk")
    entries = [Entry(*each) for each in events.values_list("created_at", *Entry._fields[1:])]
    if ours := re.fullmatch(rf"{series.letter}([0-9]{{7,15}})", an_id):
        mintings = Minting.objects.filter(project=project, series=series, last__gte=int(ours[1]))
        if minting := mintings.order_by("last").first():
            entries.insert(0, Entry(minting.created_at, an_id, "minted", "", minting.cause))
    return entries
