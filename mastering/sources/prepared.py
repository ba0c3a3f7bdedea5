"""A prepared run's folder: the records as written and as cleaned, and the values left out.

A column of values is named by its attribute's place in the schema, never by a user's text.
"""

import os
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema
from mastering.engine.preparing.prepare import Prepared, prepare
from mastering.sources.models import PreparedRun, SchemaVersion
from mastering.sources.store import load_originals

ORIGINALS_FILE = "originals.parquet"
PREPARED_FILE = "prepared.parquet"
IGNORED_FILE = "ignored.parquet"

_ROWS_A_GROUP = 50_000  # a page reads one group


def prepared_run(version: SchemaVersion, progress: Progress) -> PreparedRun:
    """For a job: the run of this version, made now if there is none."""
    run = PreparedRun.current(version.project)
    if run and run.schema_version == version:
        return run
    progress("Loading records", 0)
    originals = load_originals(version)
    prepared = prepare(originals, part_of(progress, 0.3, 0.8))
    progress("Storing prepared values", 0.8)
    run = PreparedRun.objects.create(
        project=version.project,
        schema_version=version,
        record_count=len(originals),
        ignored_count=len(prepared.ignored),
        doubts=msgspec.to_builtins(prepared.date_doubts),
    )
    run.create_folder()
    _write_records(originals, run.folder / ORIGINALS_FILE)
    _write_records(prepared.records, run.folder / PREPARED_FILE)
    pq.write_table(prepared.ignored, run.folder / IGNORED_FILE)
    return run


def load_index(run: PreparedRun) -> RecordIndex:
    return RecordIndex(read_records(run.folder / PREPARED_FILE, run.schema_version.schema))


def link_prepared(run: PreparedRun, folder: Path) -> None:
    """Give a later run its own name for the files, so that it outlives this run's folder."""
    for name in (ORIGINALS_FILE, PREPARED_FILE, IGNORED_FILE):
        os.link(run.folder / name, folder / name)


def read_prepared(folder: Path, schema: Schema) -> Prepared:
    ignored = pq.ParquetFile(folder / IGNORED_FILE).read()
    return Prepared(read_records(folder / PREPARED_FILE, schema), ignored)


def read_records(path: Path, schema: Schema) -> Records:
    table = pq.ParquetFile(path).read()
    values = {
        name: table[column].combine_chunks()
        for name, column in value_columns(schema).items()
        if column in table.column_names
    }
    return Records(schema, table["source_of"].to_numpy(), table["id"].combine_chunks(), values)


def value_columns(schema: Schema) -> dict[str, str]:
    return {each.name: f"values_{place}" for place, each in enumerate(schema.attributes)}


def _write_records(records: Records, path: Path) -> None:
    columns = value_columns(records.schema)
    values = {columns[name]: column for name, column in records.values.items()}
    table = pa.table(
        {
            "row": np.arange(len(records)),
            "source_of": records.source_of,
            "id": records.ids,
            **values,
        }
    )
    pq.write_table(table, path, row_group_size=_ROWS_A_GROUP)
