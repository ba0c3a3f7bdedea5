"""Reads sources of any size, and puts their records in order of source and id."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import ceil
from pathlib import Path

import numpy as np
import pyarrow as pa

from mastering.engine.backends.dataset import Dataset, dataset_of
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Addressed, Backend, Partitions
from mastering.engine.core.arrays import Ints, by_place, distinct
from mastering.engine.core.records import RecordRef, Records, SourceTable, id_order
from mastering.engine.core.schema import Schema, SourceSpec
from mastering.engine.core.values import as_mask, codes_of
from mastering.engine.preparing.tagging import SAMPLED_VALUES
from mastering.engine.reading.files import Origin, read_pieces
from mastering.engine.reading.findings import Findings, SetAside
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import (
    Reading,
    check_rows,
    numbered,
    read_source,
    refuse_ragged,
    settle_id_column,
    with_ids,
)
from mastering.engine.reading.summary_rows import pieces_without_summary_rows
from mastering.engine.reading.table import TextTable

_IDS_SAMPLED_A_PIECE = 200

Tables = Mapping[str, SourceTable]
SourceRows = SourceTable | Partitions[SourceTable]
"""A source is one table, or partitions whose ids each come after those of the one before."""


@dataclass(frozen=True)
class Source:
    reading: Reading
    """If a file was read in pieces, this table has only the rows that suggest the tags."""
    rows: SourceRows


class _Skimmer:
    """Keeps the little that is needed of the pieces as they pass."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self.starts: list[int] = [1]
        self.ids: list[pa.Array] = []
        self.head, self.text_bytes = pa.table({}), 0
        self.last = TextTable(self.head, [], np.empty(0, int))

    def passing(self, pieces: Iterator[TextTable]) -> Iterator[TextTable]:
        for piece in (each for each in pieces if len(each.values)):
            self.last, values = piece, piece.values
            self.starts.append(self.starts[-1] + len(values))
            self.text_bytes += values.nbytes
            more = values.take(self._rows_for_tags(values))
            self.head = pa.concat_tables([self.head, more], promote_options="default")
            if self._findings.options.id_column:
                ids = values[settle_id_column(piece, self._findings)].drop_null()
                step = 1 + len(ids) // _IDS_SAMPLED_A_PIECE
                self.ids.append(ids.take(np.arange(0, len(ids), step)).combine_chunks())
            yield piece

    def _rows_for_tags(self, values: pa.Table) -> Ints:
        rows = [np.empty(0, np.int64)]
        for name in values.column_names:
            known = len(self.head[name].drop_null()) if name in self.head.column_names else 0
            filled = np.flatnonzero(as_mask(values[name].is_valid()))
            rows.append(filled[: max(SAMPLED_VALUES - known, 0)])
        return distinct(np.concatenate(rows))


def read_on(backend: Backend, origin: Origin, options: ReadOptions) -> Source:
    if backend is IN_MEMORY or not isinstance(origin, Path):
        reading = read_source(origin, options)
        return Source(reading, reading.table)
    findings = Findings(options)
    skimmer = _Skimmer(findings)
    reader = partial(read_pieces, origin, size=backend.partition_bytes)
    pieces = backend.distribute(skimmer.passing(pieces_without_summary_rows(reader, findings)))
    refuse_ragged(findings)
    check_rows(skimmer.last, findings)
    header, starts = skimmer.last.header, skimmer.starts
    head = skimmer.head.select([name for name in header if name in skimmer.head.column_names])
    pieces = pieces.map(partial(_with_columns, head.column_names, header))
    set_aside, notes = findings.ragged, findings.notes
    if column := findings.options.id_column:
        ids = pa.concat_arrays(skimmer.ids).unique()
        step = ceil(len(ids) / ceil(skimmer.text_bytes / backend.partition_bytes)) or 1
        lasts = ids.take(id_order(ids)).take(np.arange(step, len(ids), step) - 1)
        by_id = pieces.map(partial(_by_id, column, lasts)).shuffle(len(lasts) + 1)
        read = by_id.map(partial(_with_ids, replace(findings, ragged=[]))).persist()
        for more, noted in read.map(lambda each: each[1:]).collect():
            set_aside, notes = set_aside + more, notes + noted
        parts, head = read.map(lambda each: each[0]), head.drop_columns([column])
    else:
        parts = pieces.map_indexed(lambda index, piece: numbered(piece, starts[index]))
    sample = SourceTable(pa.nulls(len(head), pa.string()), head)
    reading = Reading(sample, sorted(set_aside), findings.options, findings.format, notes, header)
    return Source(reading, parts)


def tables_of(
    backend: Backend, schema: Schema, sources: Mapping[str, SourceRows]
) -> Partitions[Tables]:
    """Gives each partition a table of every source. In all but memory, one of them has rows."""
    whole = {name: rows for name, rows in sources.items() if isinstance(rows, SourceTable)}
    if backend is IN_MEMORY:
        return backend.distribute([whole])
    empty = {each.name: _without_rows(each) for each in schema.sources}

    def of(name: str) -> Partitions[Tables]:
        rows = sources[name]
        if isinstance(rows, SourceTable):
            rows = backend.distribute(_pieces_by_id(rows, backend.partition_bytes))
        return rows.map(lambda table: {**empty, name: table})

    return reduce(lambda one, other: one.concat(other), (of(x.name) for x in schema.sources))


def records_of(backend: Backend, schema: Schema, tables: Partitions[Tables]) -> Dataset[Records]:
    return dataset_of(backend, tables.map(partial(Records.union, schema)))


def records_named(
    schema: Schema, sources: Mapping[str, SourceRows], refs: Sequence[RecordRef]
) -> Records:
    """Gives a few records, among which are those of the named ones that exist."""

    def of(rows: SourceRows) -> SourceTable:
        if isinstance(rows, SourceTable):
            return rows.only(refs)
        found = rows.map(lambda table: table.only(refs)).collect()
        ids, values = [each.ids for each in found], [each.values for each in found]
        return SourceTable(pa.concat_arrays(ids), pa.concat_tables(values))

    return Records.union(schema, {name: of(rows) for name, rows in sources.items()})


def _without_rows(source: SourceSpec) -> SourceTable:
    nothing = pa.array([], pa.string())
    columns = {name: nothing for feed in source.feeds.values() for name in feed.columns}
    return SourceTable(nothing, pa.table(columns))


def _pieces_by_id(table: SourceTable, piece_bytes: int) -> Iterator[SourceTable]:
    """Cuts a table into pieces, keeping the rows that share an id together."""
    order = id_order(table.ids).to_numpy()
    record_of, count = codes_of(table.ids.take(order)), ceil(table.values.nbytes / piece_bytes)
    for _, at in by_place(record_of.astype(np.int64) * count // len(table)):
        yield SourceTable(table.ids.take(order[at]), table.values.take(order[at]), order[at])


def _with_columns(names: list[str], header: list[str], piece: TextTable) -> TextTable:
    has, blank = piece.values.column_names, pa.nulls(len(piece.values), pa.string())
    values = pa.table({name: piece.values[name] if name in has else blank for name in names})
    return TextTable(values, header, piece.lines)


def _by_id(column: str, lasts: pa.Array, piece: TextTable) -> Addressed[TextTable]:
    """Sends rows to partitions by their ids.

    `lasts` has the last id of each partition but the last. Rows with no id go to the first.
    """
    ids = piece.values[column].combine_chunks().fill_null("")
    order = id_order(pa.concat_arrays([ids, lasts])).to_numpy().astype(np.int64)
    places = np.empty(len(order), np.int64)
    places[order] = np.cumsum(order >= len(ids))
    for place, rows in by_place(places[: len(ids)]):
        yield place, TextTable(piece.values.take(rows), piece.header, piece.lines[rows])


def _with_ids(
    findings: Findings, pieces: list[TextTable]
) -> tuple[SourceTable, list[SetAside], list[str]]:
    findings = replace(findings, notes=[])
    values = pa.concat_tables(each.values for each in pieces)
    table = TextTable(values, pieces[0].header, np.concatenate([each.lines for each in pieces]))
    return *with_ids(table, findings), findings.notes
