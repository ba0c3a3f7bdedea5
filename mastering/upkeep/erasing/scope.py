"""Finds what an entity has held in anything still kept: runs, its ids' history and the ledger."""

import json
from collections.abc import Collection, Iterator

import pyarrow as pa
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL
from msgspec import Struct

from mastering.engine.core.records import RecordRef
from mastering.entities.models import EntityEvent, Series
from mastering.entities.queries import run_or_404
from mastering.entities.queries.changes import runs_on_disk
from mastering.entities.queries.clusters import Clusters, texts
from mastering.entities.queries.ledger import current_id, is_restored, leads_to, was_given_out
from mastering.entities.queries.published import Published, refs_in
from mastering.projects.models import Project
from mastering.sources.models import PastRow
from mastering.sources.queries.records import known_records


class Scope(Struct, frozen=True):
    """Says what an erasure is asked to remove. It is the job's arguments."""

    records: list[RecordRef] = []
    """These are an entity's own records, and those it held before they left their source."""
    entity_ids: list[str] = []
    """The entity has gone by all these ids."""
    elsewhere: list[RecordRef] = []
    """These were published with it, and are now another entity's, so someone else."""
    outgrown: list[RecordRef] = []
    """These are another entity's records that have changed since it held them.

    Their old versions go.
    """
    naming: list[RecordRef] = []
    """These rows stay, but named one of the records as a second party."""
    list_ids: list[str] = []
    """These are the ids of rows of the master list."""
    answers: list[int] = []
    """These are the numbers of answers on rows that were matched to that list."""

    @property
    def is_empty(self) -> bool:
        return not (self.records or self.list_ids or self.answers)

    def with_only(self, chosen: list[RecordRef]) -> "Scope":
        """Keeps the chosen records. If any of the entity's is to stay, so is the entity."""
        if not {*self.records} <= {*chosen}:
            return Scope(chosen)
        elsewhere, outgrown = (
            [x for x in each if x not in chosen] for each in (self.elsewhere, self.outgrown)
        )
        return Scope(chosen, self.entity_ids, elsewhere, outgrown)


def scope_of_entity(project: Project, entity_id: str) -> Scope:
    """Finds all that an entity has held.

    The id may be an old one, also one whose records have all left their sources.
    """
    clusters, past = Clusters(run_or_404(project)), _Past(project)
    is_gone = was_given_out(project, entity_id) and not leads_to(clusters, entity_id)
    target = entity_id if is_gone else current_id(clusters, entity_id)
    own = {*clusters.records_of(target).values()}
    if is_restored(clusters, target):
        own = set(past.published.records_of(Series.ENTITY, target) or ())
    ids: set[str] = set()
    held, found = set(own), {entity_id, target}
    while found:
        ids |= found
        held.update(past.records_of(found))
        own |= held - known_records(project, held).keys()
        found = {x for x in set(past.ids_of(own)) - ids if leads_to(clusters, x) in (target, None)}
    published = set(refs_in(past.published.ever_held_by(texts(ids))))
    changed = PastRow.objects.filter(source__project=project, key__in={x.id for x in held - own})
    outgrown = (held - own).intersection(changed.values_list("source__name", "key"))
    return Scope(sorted(own), sorted(ids), sorted(published - own), sorted(outgrown))


class _Past:
    def __init__(self, project: Project) -> None:
        self.published = Published.of(project)
        self._runs = [*map(Clusters, runs_on_disk(project))]
        self._events = EntityEvent.objects.filter(project=project, series=Series.ENTITY)

    def records_of(self, entity_ids: Collection[str]) -> Iterator[RecordRef]:
        yield from refs_in(self.published.ever_held_by(texts(entity_ids)))
        for clusters in self._runs:
            yield from clusters.run.records.refs_at(clusters.rows_of(entity_ids)).values()
        for event in self._events.filter(entity_id__in=entity_ids):
            yield from event.refs

    def ids_of(self, refs: set[RecordRef]) -> Iterator[str]:
        yield from self.published.ever_holding(Series.ENTITY, named(refs))[0].to_pylist()
        for clusters in self._runs:
            yield from clusters.entities_of(refs).values()
        yield from (each.entity_id for each in events_naming(self._events, refs))


def events_naming(events: QuerySet[EntityEvent], refs: Collection[RecordRef]) -> list[EntityEvent]:
    # Postgres takes a list inside a list for a set, so its answer is checked.
    listed = [json.dumps([ref]) for ref in refs]
    likely = events.filter(RawSQL("records @> ANY(%s::jsonb[])", [listed], BooleanField()))
    return [each for each in likely if not set(each.refs).isdisjoint(refs)]


def named(refs: Collection[RecordRef]) -> pa.Table:
    schema = pa.schema(dict.fromkeys(RecordRef._fields, pa.string()))
    return pa.Table.from_pylist([ref._asdict() for ref in refs], schema)
