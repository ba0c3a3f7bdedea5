"""Reads sources of any size a piece at a time, and puts their records in order across the parts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import ceil
from pathlib import Path

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints, by_place, distinct
from mastering.engine.core.records import Records, SourceTable, id_order
from mastering.engine.core.schema import Schema
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.tagging import SAMPLED_VALUES
from mastering.engine.reading.files import read_pieces
from mastering.engine.reading.findings import Findings, SetAside
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import (
    Reading,
    check_rows,
    numbered,
    refuse_ragged,
    settle_id_column,
    with_ids,
)
from mastering.engine.reading.table import TextTable
from mastering.engine.spread.parts import Letters, Parts, Workers
from mastering.engine.spread.spread_records import Some, SpreadRecords, part_bytes

_IDS_SAMPLED_A_PIECE = 200

Tables = Mapping[str, SourceTable]


@dataclass(frozen=True)
class SpreadSource:
    reading: Reading
    """Its table has only the rows that tags are suggested from."""
    parts: Parts[SourceTable]
    """Each has the ids that come after those of the one before."""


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


def spread_source(workers: Workers, path: Path, options: ReadOptions) -> SpreadSource:
    findings = Findings(options)
    skimmer = _Skimmer(findings)
    pieces = workers.spread(skimmer.passing(read_pieces(path, findings, part_bytes(workers))))
    refuse_ragged(findings)
    check_rows(skimmer.last, findings)
    header, starts = skimmer.last.header, skimmer.starts
    head = skimmer.head.select([name for name in header if name in skimmer.head.column_names])
    pieces = pieces.map(partial(_with_columns, head.column_names, header))
    set_aside, notes = findings.ragged, findings.notes
    if column := findings.options.id_column:
        ids = pa.concat_arrays(skimmer.ids).unique()
        step = ceil(len(ids) / ceil(skimmer.text_bytes / part_bytes(workers))) or 1
        lasts = ids.take(id_order(ids)).take(np.arange(step, len(ids), step) - 1)
        by_id = pieces.map(partial(_by_id, column, lasts)).delivered(len(lasts) + 1)
        read = by_id.map(partial(_with_ids, replace(findings, ragged=[]))).kept()
        for more, noted in read.map(lambda each: each[1:]).collect():
            set_aside, notes = set_aside + more, notes + noted
        parts, head = read.map(lambda each: each[0]), head.drop_columns([column])
    else:
        parts = pieces.numbered(lambda place, piece: numbered(piece, starts[place]))
    sample = SourceTable(pa.nulls(len(head), pa.string()), head)
    reading = Reading(sample, sorted(set_aside), findings.options, findings.format, notes, header)
    return SpreadSource(reading, parts)


def tables_of(schema: Schema, sources: Mapping[str, SpreadSource]) -> Parts[Tables]:
    """Each part has rows of one source, and none of the others."""
    no_rows = np.empty(0, int)
    empty = {
        name: SourceTable(table.ids.take(no_rows), table.values.take(no_rows))
        for name, table in ((name, each.reading.table) for name, each in sources.items())
    }

    def of(name: str) -> Parts[Tables]:
        return sources[name].parts.map(lambda table: {**empty, name: table})

    return reduce(lambda one, other: one.followed_by(other), (of(x.name) for x in schema.sources))


def originals_of(workers: Workers, schema: Schema, tables: Parts[Tables]) -> SpreadRecords:
    records = tables.map(partial(Records.union, schema)).kept()
    edges = np.cumsum([0, *records.map(len).collect()])
    parts = records.numbered(lambda at, own: Some(np.arange(edges[at], edges[at + 1]), own))
    return SpreadRecords.of(workers, parts)


def _with_columns(names: list[str], header: list[str], piece: TextTable) -> TextTable:
    has, blank = piece.values.column_names, pa.nulls(len(piece.values), pa.string())
    values = pa.table({name: piece.values[name] if name in has else blank for name in names})
    return TextTable(values, header, piece.lines)


def _by_id(column: str, lasts: pa.Array, piece: TextTable) -> Letters[TextTable]:
    """`lasts` has the last id of each part but the last. Rows with no id go to the first."""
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
