"""Reads a project's related tables, and the totals that they give its records."""

import msgspec
from django.db.models import Exists, OuterRef, QuerySet

from mastering.engine.backends.dataset import in_memory
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema
from mastering.engine.preparing.formats import ColumnFormat
from mastering.engine.related_tables.rows import RelatedRows
from mastering.engine.related_tables.spec import RelatedSpec, with_totals
from mastering.engine.related_tables.stage import Attached, beside_totals
from mastering.projects.models import Project
from mastering.sources.models import RelatedRow, RelatedTable, Row
from mastering.sources.store import load_table


def related_tables(project: Project) -> QuerySet[RelatedTable]:
    return RelatedTable.objects.filter(project=project).select_related("source").order_by("name")


def related_specs(project: Project) -> tuple[RelatedSpec, ...]:
    return tuple(each.spec for each in related_tables(project))


def schema_for_rules(project: Project, schema: Schema) -> Schema:
    """Adds the related tables' totals, which survivorship rules and criteria may name."""
    return with_totals(schema, related_specs(project))


def unknown_rows(table: RelatedTable) -> QuerySet[RelatedRow]:
    """Gives the rows whose id no record of the source has now."""
    return table.rows.exclude(
        Exists(Row.objects.filter(source=table.source_id, key=OuterRef("key")))
    )


def attached(table: RelatedTable, records: Records, *, are_few: bool = False) -> Attached:
    """Loads a related table. For a few records it loads only their rows."""
    keys = records.ids[records.rows_in(table.source.name)].to_pylist() if are_few else None
    pieces = IN_MEMORY.distribute([load_table(table, keys).values])
    formats = msgspec.convert(table.formats, dict[str, ColumnFormat])
    return Attached(RelatedRows(table.spec, pieces, formats), in_memory(records))


def with_related_totals(project: Project, records: Records, *, are_few: bool = False) -> Records:
    tables = [attached(each, records, are_few=are_few) for each in related_tables(project)]
    return beside_totals(in_memory(records), tables).whole()
