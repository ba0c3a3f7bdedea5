"""Reads a few records, as they were uploaded.

Every question and answer comes through here, and the ORM would take longer than the queries do.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import BETWEEN_VALUES, RecordRef, separator_of_parts
from mastering.engine.core.schema import Attribute, Feed, Schema, SourceSpec
from mastering.engine.identity.cluster_names import record_name
from mastering.projects.models import Project
from mastering.projects.rows import execute
from mastering.sources.models import PastRow, Source
from mastering.sources.queries import current_schema, sources_of
from mastering.sources.queries.parties import past_and_present_parties

_Cells = dict[str, str | None]

_PREVIEW_CHARACTERS = 200
_NEWEST_VERSION = """
    SELECT id, created_at FROM sources_schemaversion
    WHERE project_id = %s ORDER BY id DESC LIMIT 1"""
_ROWS = """
    SELECT place, cells
    FROM unnest(%s::bigint[], %s::text[]) WITH ORDINALITY AS wanted (source_id, key, place)
    JOIN sources_row AS row ON row.source_id = wanted.source_id AND row.key = wanted.key
    ORDER BY number"""


@dataclass(frozen=True)
class RecordValues:
    source: str
    id: str
    values: dict[str, str]
    """Each of the project's attributes has a text, in order, which may be empty."""

    @property
    def ref(self) -> RecordRef:
        return RecordRef(self.source, self.id)

    @property
    def preview(self) -> str:
        return " · ".join(filter(None, self.values.values()))[:_PREVIEW_CHARACTERS]


def record_values(project: Project, refs: Sequence[RecordRef]) -> list[RecordValues]:
    """Reads some records' values. One that a refresh removed has its last ones."""
    found = known_records(project, refs)
    if removed := set(refs) - found.keys():
        found |= _removed_records(project, removed)
    for ref in refs:
        if ref not in found:
            raise InputError(f"There is no record {quoted(ref.id)} in {quoted(ref.source)}.")
    return [found[ref] for ref in refs]


def record_names(project: Project, refs: Sequence[RecordRef]) -> list[str]:
    """Gives the name of the person, company or thing in each record, or else its id."""
    schema, found = current_schema(project), known_records(project, refs)
    if removed := set(refs) - found.keys():
        found |= _removed_records(project, removed)
    return [record_name(schema, found[x].values if x in found else {}) or x.id for x in refs]


def known_records(project: Project, refs: Collection[RecordRef]) -> dict[RecordRef, RecordValues]:
    rows_of: dict[RecordRef, list[_Cells]] = defaultdict(list)
    schema, sources = _layout(project, next(iter(execute(_NEWEST_VERSION, [project.pk])), None))
    wanted = [ref for ref in set(refs) if ref.source in sources and "\0" not in ref.id]
    source_ids = [sources[each.source][0].pk for each in wanted]
    for place, cells in execute(_ROWS, [source_ids, [each.id for each in wanted]]):
        ref = wanted[place - 1]
        rows_of[ref].append(dict(zip(sources[ref.source][0].columns, cells, strict=True)))
    found = (_values(schema, ref, rows) for ref, rows in rows_of.items())
    # A row whose party's columns are empty names none.
    return {x.ref: x for x in found if x.preview or not sources[x.source][1].of}


def _removed_records(project: Project, refs: set[RecordRef]) -> dict[RecordRef, RecordValues]:
    keys = [ref.id for ref in refs if "\0" not in ref.id]
    past = PastRow.objects.filter(source__project=project, key__in=keys).order_by("pk")
    last = {
        RecordRef(source, key): cells
        for source, key, cells in past.values_list("source__name", "key", "cells")
    }
    schema, parties = current_schema(project), past_and_present_parties(project)
    for ref in (each for each in refs if each.source in parties):
        party = parties[ref.source]
        if (cells := last.get(RecordRef(party.of, ref.id))) or party not in schema.sources:
            last[ref] = cells or {}
    return {ref: _values(schema, ref, [last[ref]]) for ref in refs & last.keys()}


def _values(schema: Schema, ref: RecordRef, rows: list[_Cells]) -> RecordValues:
    """Gives one record's values. A party that has been removed has none."""
    feeds = next((each.feeds for each in schema.sources if each.name == ref.source), {})
    values = {x.name: _text(x, feeds.get(x.name, Feed(())), rows) for x in schema.attributes}
    return RecordValues(*ref, values)


@lru_cache(32)
def _layout(
    project: Project, version: object
) -> tuple[Schema, dict[str, tuple[Source, SourceSpec]]]:
    """Caches the schema and the sources.

    Any change to a project's sources adds a version of its schema.
    """
    schema = current_schema(project)
    sources = {source.name: source for source in sources_of(project)}
    return schema, {x.name: (sources[x.of or x.name], x) for x in schema.sources}


def _text(attribute: Attribute, feed: Feed, rows: list[_Cells]) -> str:
    values = [row.get(column) for column in feed.columns for row in rows]
    if feed.joined:
        parts = (filter(None, (row.get(column) for column in feed.columns)) for row in rows)
        values = [*map(separator_of_parts(attribute).join, parts)]
    return BETWEEN_VALUES.join(dict.fromkeys(filter(None, values)))
