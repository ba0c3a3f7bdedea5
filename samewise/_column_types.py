"""Gives the engine's text the types of the columns that it came from.

A text is looked up among the caller's own values rather than parsed, so any type comes back whole.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mastering.engine.core.own_columns import name_among
from mastering.engine.core.schema import Schema
from mastering.engine.reading.archives import one_file
from mastering.engine.reading.files import Origin
from mastering.engine.reading.findings import Format
from mastering.engine.reading.sources import Reading
from mastering.engine.reading.values import column_as_text

_RECORD_COLUMNS = (("source", "id"), ("left_source", "left_id"), ("right_source", "right_id"))
_MERGE_COLUMNS = (("keep_source", "keep_id"), ("drop_source", "drop_id"))


class _Column(NamedTuple):
    field: pa.Field
    values: pa.ChunkedArray

    @classmethod
    def of(cls, values: pa.Array | pa.ChunkedArray) -> "_Column":
        return cls(pa.field("", values.type), pa.chunked_array(values))

    def texts(self) -> pa.ChunkedArray:
        """Gives the values as the engine read them."""
        return pc.utf8_trim_whitespace(column_as_text(self.values))


def _parquet_table(path: Path) -> pa.Table:
    with one_file(path) as plain, pq.ParquetFile(plain) as file:
        return file.read()


class ColumnTypes:
    def __init__(
        self, origins: Mapping[str, Origin], readings: Mapping[str, Reading], schema: Schema
    ) -> None:
        self._readings, self._schema = readings, schema
        self._typed = {
            name: origin if isinstance(origin, pa.Table) else _parquet_table(origin)
            for name, origin in origins.items()
            if readings[name].format is Format.PARQUET  # as a table in memory also is
        }

    def with_ids(self, table: pa.Table) -> pa.Table:
        """Types the ids of a table whose rows name records."""
        keys, ids = self._ids
        for source, name in (*_RECORD_COLUMNS, *_MERGE_COLUMNS):
            if name in table.column_names:
                places = pc.index_in(_keys(table[source], table[name]), keys)
                table = _with_column(table, name, _Column(ids.field, ids.values.take(places)))
        return table

    def with_attributes(self, golden: pa.Table) -> pa.Table:
        """Types golden records, which have `entity_id` and then each attribute."""
        for name, attribute in zip(golden.column_names[1:], self._schema.attributes, strict=False):
            golden = self.with_attribute(golden, name, attribute.name)
        return golden

    def with_attribute(self, table: pa.Table, name: str, attribute: str) -> pa.Table:
        """Types one column as the columns that feed the attribute are, if there are any."""
        feeding = [
            self._column(source.of or source.name, column)
            for source in self._schema.sources
            if attribute in source.feeds
            for column in source.feeds[attribute].columns
        ]
        typed = _as_one(feeding) if feeding else None
        return _with_column(table, name, _typed_as(typed, table[name], feeding)) if typed else table

    def is_typed(self, source: str) -> bool:
        return source in self._typed

    def table(self, source: str) -> pa.Table:
        """Gives the columns that were read of a source, with their own types."""
        names = self._readings[source].table.values.column_names
        columns = [self._column(source, name) for name in names]
        fields = (x.field.with_name(name) for name, x in zip(names, columns, strict=True))
        return pa.table([each.values for each in columns], schema=pa.schema(fields))

    def with_own_columns(
        self, table: pa.Table, name: str, also: Mapping[str, str] = {}
    ) -> pa.Table:
        """Types the rows of a source or a related table. `also` types a column as another is."""
        own = {x: x for x in self._readings[name].header if name in self._typed}
        for original, like in {**own, **(also if own else {})}.items():
            column = name_among(original, table.column_names)
            if column in table.column_names:
                typed = self._column(name, like)
                table = _with_column(table, column, _typed_as(typed, table[column], [typed]))
        return table

    @cached_property
    def _ids(self) -> tuple[pa.ChunkedArray, _Column]:
        """Gives every record's key, and its id in the one type that the sources' ids share."""
        sources = {each.name for each in self._schema.sources}
        columns = {name: self.id_column(name) for name in self._readings if name in sources}
        columns |= {each.name: columns[each.of] for each in self._schema.parties}
        texts = {name: column.texts() for name, column in columns.items()}
        keys = _chained([_keys(name, each) for name, each in texts.items()])
        return keys, _as_one([*columns.values()]) or _Column.of(_chained([*texts.values()]))

    def id_column(self, source: str) -> _Column:
        reading = self._readings[source]
        if not reading.options.id_column:
            return _Column.of(pa.array(np.arange(1, len(reading.table) + 1)))
        if source in self._typed:
            return self._column(source, reading.options.id_column)
        return _Column.of(reading.table.ids)

    def _column(self, source: str, name: str) -> _Column:
        reading = self._readings[source]
        if source not in self._typed:
            return _Column.of(reading.table.values[name])
        table, at = self._typed[source], reading.header.index(name)
        if table.field(at).type == pa.string_view():  # Arrow cannot yet take rows of these
            return _Column.of(table.column(at).cast(pa.large_string()))
        return _Column(table.field(at), table.column(at))


def _as_one(columns: Sequence[_Column]) -> _Column | None:
    """Puts them end to end, unless no type holds all their values."""
    tables = [pa.table([x.values], schema=pa.schema([x.field.with_name("")])) for x in columns]
    try:
        table = pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException:
        return None
    first = columns[0].field
    kind = table.field(0).type
    return _Column(first if first.type == kind else pa.field("", kind), table.column(0))


def _typed_as(typed: _Column, texts: pa.ChunkedArray, parts: Sequence[_Column]) -> _Column:
    kind = typed.field.type
    with suppress(pa.ArrowException):
        if not (pa.types.is_string(kind) or pa.types.is_large_string(kind)):
            places = pc.index_in(texts, _chained([x.texts() for x in parts]), skip_nulls=True)
            if places.null_count == texts.null_count:
                return _Column(typed.field, typed.values.take(places))
        return _Column(typed.field, texts.cast(kind))  # a sum or an override is in no source
    return _Column.of(texts)


def _keys(sources: pa.ChunkedArray | str, ids: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(sources, ids, "\0")


def _chained(texts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for each in texts for chunk in each.chunks], pa.string())


def _with_column(table: pa.Table, name: str, column: _Column) -> pa.Table:
    field = column.field.with_name(name).with_nullable(True)
    return table.set_column(table.column_names.index(name), field, column.values)
