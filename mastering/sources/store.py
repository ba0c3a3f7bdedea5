"""Moves whole sources and related tables between Arrow and Postgres, by COPY."""

import io
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from django.db import connection
from psycopg.abc import Buffer

from mastering.engine.core.arrays import Ints
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema, SourceSpec
from mastering.engine.core.threads import in_threads
from mastering.engine.reading.parties import party_table, with_party_tables
from mastering.engine.settings.samples import SAMPLED_ROWS, Sample
from mastering.sources.models import RelatedTable, SchemaVersion, Source

_BATCH_BYTES = 2**22
_PARSED_BYTES = 2**28  # more than the longest row
_COPY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_COPY_TRAILER = b"\xff\xff"
_TEXT_TYPE = 25
_BY_ID = 'octet_length(key), key COLLATE "C"'
_KEY = re.compile(rb'\d+,((?:"[^"]*")+|[^,]*)')

_Stored = Source | RelatedTable
_ROWS_OF = {Source: ("sources_row", "source_id"), RelatedTable: ("sources_relatedrow", "table_id")}
"""Each owner has the table that holds its rows, and the column that says whose they are."""


def save_rows(source: _Stored, table: SourceTable, progress: Progress, first: int = 1) -> None:
    """Stores rows in the order of their keys, which is the cheapest for the index."""
    order = pc.sort_indices(table.ids).to_numpy().astype(np.int64)
    columns = [column.combine_chunks() for column in table.values.columns]
    step = max(1, _BATCH_BYTES * len(table) // max(table.values.nbytes, 1))
    stored_in, owner = _ROWS_OF[type(source)]
    statement = f"COPY {stored_in} ({owner}, key, number, cells) FROM STDIN (FORMAT BINARY)"
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.write(_COPY_HEADER)
        for start in range(0, len(table), step):
            progress("Storing records", start / len(table))
            rows = order[start : start + step]
            cells = [column.take(rows) for column in columns]
            copy.write(_as_binary_copy(source.pk, table.ids.take(rows), rows + first, cells))
        copy.write(_COPY_TRAILER)


def _as_binary_copy(source_id: int, keys: pa.Array, numbers: Ints, cells: list[pa.Array]) -> bytes:
    """Builds Postgres's binary COPY format a column at a time. Each field follows its length."""
    array_header = struct.pack(">5i", 1, 1, _TEXT_TYPE, len(cells), 1)
    array = _concatenated(array_header, *(part for each in cells for part in _sized(each)))
    start = struct.pack(">hiq", 4, 8, source_id)
    rows = _concatenated(start, *_sized(keys), *_sized(_int32s(numbers)), *_sized(array))
    data: bytes = rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()].to_pybytes()
    return data


def _sized(fields: pa.Array) -> tuple[pa.Array, pa.Array]:
    lengths = pc.binary_length(fields).fill_null(-1).to_numpy()
    return _int32s(lengths), fields.cast(pa.binary()).fill_null(b"")


def _int32s(numbers: Ints) -> pa.Array:
    buffers = [None, pa.py_buffer(numbers.astype(">i4"))]
    return pa.Array.from_buffers(pa.binary(4), len(numbers), buffers).cast(pa.binary())


def _concatenated(*parts: pa.Array | bytes) -> pa.Array:
    return pc.binary_join_element_wise(*parts, b"")


def load_originals(version: SchemaVersion) -> Records:
    return Records.union(version.schema, load_tables(version))


def load_tables(version: SchemaVersion, of: Records | None = None) -> dict[str, SourceTable]:
    """Loads the rows of all the records, or of some."""
    schema, sources = version.schema, _sources(version)
    if of is None:
        # One source is parsed while Postgres sends the next.
        tables = in_threads(
            lambda both: _parsed(*both), ((x, _as_csv(x)) for x in sources.values())
        )
        return with_party_tables(schema, dict(zip(sources, tables, strict=True)))
    keys = {
        x.name: of.ids[rows].to_pylist()
        for x, rows in zip(schema.sources, of.source_rows, strict=True)
    }
    return {
        x.name: _own_part(schema, x, load_table(sources[x.of or x.name], keys[x.name]))
        for x in schema.sources
    }


def load_sample(version: SchemaVersion) -> Sample:
    def first_rows(source: Source) -> SourceTable:
        keys = source.rows.order_by("key").values_list("key", flat=True)
        return load_table(source, [*keys[:SAMPLED_ROWS]])

    def tables() -> dict[str, SourceTable]:
        own = {name: first_rows(source) for name, source in _sources(version).items()}
        return with_party_tables(version.schema, own)

    return Sample(version.schema, tables)


def tables_in_pieces(version: SchemaVersion, most_bytes: int) -> Iterator[dict[str, SourceTable]]:
    """Loads the rows in pieces, in the order of the records.

    Each has rows of one source, and none of the others.
    """
    schema, sources = version.schema, _sources(version)
    empty = with_party_tables(schema, {x.name: load_table(x, []) for x in sources.values()})
    for spec in schema.sources:
        for piece in _pieces(sources[spec.of or spec.name], most_bytes):
            yield empty | {spec.name: _own_part(schema, spec, piece)}


def load_table(source: _Stored, keys: Sequence[str] | None = None) -> SourceTable:
    """Loads all of a source's records, or those with some ids."""
    return _parsed(source, _as_csv(source, keys))


def _as_csv(source: _Stored, keys: Sequence[str] | None = None) -> io.BytesIO:
    ending, parameters = ("", []) if keys is None else ("AND key = ANY(%s::text[])", [list(keys)])
    text = io.BytesIO()
    with _copy(source, ending, parameters) as lines:
        text.writelines(lines)
    return text


def table_in_pieces(source: _Stored, most_bytes: int) -> Iterator[SourceTable]:
    """Loads the rows in at least one piece, in the order of their file."""
    pieces = _pieces(source, most_bytes, "number")
    yield next(pieces, None) or _parsed(source, io.BytesIO())
    yield from pieces


def _sources(version: SchemaVersion) -> dict[str, Source]:
    names = [source.name for source in version.schema.sources]
    sources = Source.objects.filter(project=version.project_id, name__in=names)
    return {source.name: source for source in sources}


def _own_part(schema: Schema, spec: SourceSpec, table: SourceTable) -> SourceTable:
    return party_table(schema, spec, table) if spec.of else table


def _pieces(source: _Stored, most_bytes: int, order: str = _BY_ID) -> Iterator[SourceTable]:
    """Loads a source in pieces, keeping neighbouring rows of one id together."""
    text = io.BytesIO()
    last: Buffer = b""
    with _copy(source, f"ORDER BY {order}") as lines:
        for line in lines:
            if text.tell() >= most_bytes and _key_in(line) != _key_in(last):
                yield _parsed(source, text)
                text = io.BytesIO()
            text.write(last := line)
    if text.tell():
        yield _parsed(source, text)


def _key_in(line: Buffer) -> bytes:
    """Gives a line's key as CSV spells it."""
    found = _KEY.match(line)
    assert found
    return found[1]


@contextmanager
def _copy(
    source: _Stored, ending: str, parameters: Sequence[object] = ()
) -> Iterator[Iterable[Buffer]]:
    """Yields a line of CSV for each row. The ending is SQL of our own."""
    stored_in, owner = _ROWS_OF[type(source)]
    select = f"SELECT number, key, {', '.join(_cells(source))} FROM {stored_in}"
    statement = f"COPY ({select} WHERE {owner} = %s {ending}) TO STDOUT (FORMAT CSV)"
    with connection.cursor() as cursor, cursor.copy(statement, [source.pk, *parameters]) as copy:
        yield copy


def _cells(source: _Stored) -> list[str]:
    return [f"cells[{number}]" for number in range(1, len(source.columns) + 1)]


def _parsed(source: _Stored, text: io.BytesIO) -> SourceTable:
    cells = _cells(source)
    types = {"number": pa.int64(), "key": pa.string(), **dict.fromkeys(cells, pa.string())}
    table = pa.schema(types).empty_table()
    if text.tell():
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.getbuffer()),
            pyarrow.csv.ReadOptions(column_names=[*types], block_size=_PARSED_BYTES),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=[""], strings_can_be_null=True
            ),
        ).sort_by("number")
    values = table.select(cells).rename_columns(source.columns)
    return SourceTable(table["key"].combine_chunks(), values, table["number"].to_numpy())


def rows_digest(source: Source, keys: pa.Array) -> int:
    """Digests some records' rows. The digest of several is the sum of those of each."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT coalesce(sum(hashtextextended(rows, 0)), 0) FROM (
                SELECT key || string_agg(cells::text, '' ORDER BY number) AS rows FROM sources_row
                WHERE source_id = %s AND key = ANY(%s::text[]) GROUP BY key
            ) AS records""",
            [source.pk, keys.unique().to_pylist()],
        )
        return int(cursor.fetchone()[0])


def retire_rows(source: Source, keys: Sequence[str]) -> int:
    """Moves the rows of some records into the past, and returns their number."""
    with connection.cursor() as cursor:
        cursor.execute(
            """WITH gone AS (
                DELETE FROM sources_row WHERE source_id = %s AND key = ANY(%s::text[]) RETURNING *
            ) INSERT INTO sources_pastrow (source_id, key, cells, replaced_at)
            SELECT source_id, key, jsonb_object(%s::text[], cells), now()
            FROM gone ORDER BY number""",
            [source.pk, list(keys), source.columns],
        )
        return int(cursor.rowcount)


def rearrange_rows(source: Source, columns: Sequence[str]) -> None:
    """Gives its rows other columns. A new one is empty. The caller saves the source."""
    source.drift += 1
    cells = (
        f"cells[{source.columns.index(name) + 1}]" if name in source.columns else "NULL"
        for name in columns
    )
    with connection.cursor() as cursor:
        update = f"UPDATE sources_row SET cells = ARRAY[{', '.join(cells)}]::text[]"
        cursor.execute(f"{update} WHERE source_id = %s", [source.pk])
