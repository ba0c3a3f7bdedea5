"""Moves whole sources between Arrow and Postgres, by COPY."""

import io

import pyarrow as pa
import pyarrow.csv
from django.db import connection

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.preparing.prepare import prepare
from mastering.engine.writing import rows_of
from mastering.sources.models import SchemaVersion, Source

_BATCH_ROWS = 5_000
_PARSED_BYTES = 2**28  # more than the longest row


def save_records(source: Source, table: SourceTable, progress: Progress) -> None:
    rows = rows_of(table.values.add_column(0, "", table.ids).to_batches(_BATCH_ROWS))
    statement = "COPY sources_record (source_id, key, cells) FROM STDIN (FORMAT BINARY)"
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(["int8", "text", "text[]"])
        for done, (key, *cells) in enumerate(rows):
            if done % _BATCH_ROWS == 0:
                progress("Storing records", done / len(table))
            copy.write_row((source.pk, key, cells))


def load_originals(version: SchemaVersion) -> Records:
    names = [source.name for source in version.schema.sources]
    sources = Source.objects.filter(project=version.project_id, name__in=names)
    return Records.union(version.schema, {source.name: _load(source) for source in sources})


def load_index(version: SchemaVersion, progress: Progress) -> RecordIndex:
    progress("Loading records", 0)
    return RecordIndex(prepare(load_originals(version), progress))


def _load(source: Source) -> SourceTable:
    fields = ["key", *(f"cells[{number}]" for number in range(1, len(source.columns) + 1))]
    select = f"SELECT {', '.join(fields)} FROM sources_record WHERE source_id = %s"
    text = io.BytesIO()
    with (
        connection.cursor() as cursor,
        cursor.copy(f"COPY ({select}) TO STDOUT (FORMAT CSV)", [source.pk]) as copy,
    ):
        text.writelines(copy)
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text.getbuffer()),
        pyarrow.csv.ReadOptions(column_names=fields, block_size=_PARSED_BYTES),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(fields, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    values = table.drop_columns(["key"]).rename_columns(source.columns)
    return SourceTable(table["key"].combine_chunks(), values)
