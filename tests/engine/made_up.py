"""Builds the engine's inputs from rows written in a test, or from generated customers."""

import pyarrow as pa
from msgspec.structs import replace

from benchmarks.evaluation import steps
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import prepare
from mastering.engine.rules.data import Data
from mastering.engine.settings.file import Settings, SettingsFile


def records_of(*arguments, **options):
    return Records.union(*_schema_and_tables(*arguments, **options))


def data_of(**options):
    schema, tables = _schema_and_tables(**options)
    originals = Records.union(schema, tables)
    return Data.of(originals, prepare(originals), lambda: tables)


def _schema_and_tables(duplicate_free=(), tags=None, schema=None, **sources):
    """A source is its columns. Without an `id` column its ids are 0, 1, 2 and so on."""
    schema, tables = schema or Schema(), {}
    for name, given in sources.items():
        columns = {header: pa.array(cells, pa.string()) for header, cells in given.items()}
        numbers = pa.array(map(str, range(len(next(iter(columns.values()))))), pa.string())
        tables[name] = SourceTable(columns.pop("id", numbers), pa.table(columns))
        schema = with_source(
            schema, name, tables[name].values, duplicate_free=name in duplicate_free
        )
    attributes = [
        replace(each, tag=(tags or {}).get(each.name, each.tag)) for each in schema.attributes
    ]
    return replace(schema, attributes=tuple(attributes)), tables


def index_of(duplicate_free=(), **options):
    return RecordIndex(prepare(records_of(duplicate_free, **options)).records)


def index_of_customers(customers):
    return index_of(**{name: table.to_pydict() for name, table in customers.sources.items()})


def candidates_of(index):
    return steps.find_candidates(index)


def inputs_of(sources):
    """Gives the records and the settings for a run on tables that have an `id` column."""
    tables = {
        name: SourceTable(table["id"].combine_chunks(), table.drop_columns("id"))
        for name, table in sources.items()
    }
    values = {name: table.values for name, table in tables.items()}
    return tables, SettingsFile(Settings(format=1), {}).fitted(values)
