"""Builds the engine's inputs from rows written in a test, or from generated customers."""

from collections.abc import Collection, Mapping

import pyarrow as pa

from mastering.engine import pipeline
from mastering.engine.blocking.suggest import suggest_model
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.evaluation.customers import Customers
from mastering.engine.learning.candidates import Candidates
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import prepare

Columns = Mapping[str, list[str | None]]


def index_of(duplicate_free: Collection[str] = (), **sources: Columns) -> RecordIndex:
    """Each source's records have the ids 0, 1, 2 and so on."""
    tables = {}
    for name, columns in sources.items():
        values = pa.table(
            {header: pa.array(cells, pa.string()) for header, cells in columns.items()}
        )
        tables[name] = SourceTable(pa.array([str(row) for row in range(len(values))]), values)
    return _index(tables, duplicate_free)


def index_of_customers(customers: Customers) -> RecordIndex:
    return _index(
        {
            name: SourceTable(table["id"].combine_chunks(), table.drop_columns(["id"]))
            for name, table in customers.sources.items()
        }
    )


def candidates_of(index: RecordIndex) -> Candidates:
    return pipeline.find_candidates(index, suggest_model(index), seed=0)


def _index(tables: Mapping[str, SourceTable], duplicate_free: Collection[str] = ()) -> RecordIndex:
    schema = Schema()
    for name, table in tables.items():
        schema = with_source(schema, name, table.values, duplicate_free=name in duplicate_free)
    return RecordIndex(prepare(Records.union(schema, tables)))
