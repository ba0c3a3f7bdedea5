"""A few records, as they were uploaded."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import BETWEEN_VALUES, RecordRef, separator_of_parts
from mastering.engine.core.schema import Attribute, Feed
from mastering.projects.models import Project
from mastering.sources.queries import current_schema, sources_with_specs

_Cells = dict[str, str | None]

_PREVIEW_CHARACTERS = 200


@dataclass(frozen=True)
class RecordValues:
    source: str
    id: str
    values: dict[str, str]
    """For each of the project's attributes in order; empty where there is none."""

    @property
    def ref(self) -> RecordRef:
        return RecordRef(self.source, self.id)

    @property
    def preview(self) -> str:
        return " · ".join(filter(None, self.values.values()))[:_PREVIEW_CHARACTERS]


def record_values(project: Project, refs: Sequence[RecordRef]) -> list[RecordValues]:
    found = known_records(project, refs)
    for ref in refs:
        if ref not in found:
            raise InputError(f"There is no record {quoted(ref.id)} in {quoted(ref.source)}.")
    return [found[ref] for ref in refs]


def known_records(project: Project, refs: Collection[RecordRef]) -> dict[RecordRef, RecordValues]:
    schema = current_schema(project)
    found = {}
    for source, spec in sources_with_specs(project, schema):
        rows_of: dict[str, list[_Cells]] = defaultdict(list)
        keys = [ref.id for ref in refs if ref.source == source.name and "\0" not in ref.id]
        for key, cells in (
            source.rows.filter(key__in=keys).order_by("number").values_list("key", "cells")
        ):
            rows_of[key].append(dict(zip(source.columns, cells, strict=True)))
        for key, rows in rows_of.items():
            values = {
                each.name: _text(each, spec.feeds.get(each.name, Feed(())), rows)
                for each in schema.attributes
            }
            found[RecordRef(source.name, key)] = RecordValues(source.name, key, values)
    return found


def _text(attribute: Attribute, feed: Feed, rows: list[_Cells]) -> str:
    values = [row[column] for column in feed.columns for row in rows]
    if feed.joined:
        parts = (filter(None, (row[column] for column in feed.columns)) for row in rows)
        values = [*map(separator_of_parts(attribute).join, parts)]
    return BETWEEN_VALUES.join(dict.fromkeys(filter(None, values)))
