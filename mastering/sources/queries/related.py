"""Reads a project's related tables, and the totals that they give its records."""

import msgspec
import pyarrow as pa
from django.db.models import Exists, OuterRef, QuerySet

from mastering.engine.backends.dataset import Dataset, in_memory
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Partitions
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema
from mastering.engine.preparing.formats import ColumnFormat
from mastering.engine.related_tables.rows import RelatedRows
from mastering.engine.related_tables.spec import RelatedSpec, with_totals
from mastering.engine.related_tables.stage import Attached, beside_totals
from mastering.projects.models import Project
from mastering.sources.models import RelatedRow, RelatedTable, Row
from mastering.sources.store import load_table, table_in_pieces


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


def attached(table: RelatedTable, records: Dataset[Records]) -> Attached:
    backend = records.backend
    pieces = (each.values for each in table_in_pieces(table, backend.partition_bytes))
    return Attached(_rows(table, backend.distribute(pieces)), records)


def with_related_totals(project: Project, few: Records) -> Records:
    """Adds the totals of a few records, for which it loads only their own rows."""

    def own(table: RelatedTable) -> Attached:
        values = load_table(table, few.ids[few.rows_in(table.source.name)].to_pylist()).values
        return Attached(_rows(table, IN_MEMORY.distribute([values])), in_memory(few))

    return beside_totals(in_memory(few), [*map(own, related_tables(project))]).whole()


def _rows(table: RelatedTable, pieces: Partitions[pa.Table]) -> RelatedRows:
    return RelatedRows(table.spec, pieces, msgspec.convert(table.formats, dict[str, ColumnFormat]))
