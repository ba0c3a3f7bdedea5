"""Holds a related table's rows, and the amounts and dates that they hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.backends.partitions import Backend, Partitions
from mastering.engine.core.amounts import read_amounts
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Attribute, DateOrder, Schema, SourceSpec, Tag
from mastering.engine.core.values import gather
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.dates import in_iso
from mastering.engine.preparing.formats import (
    ColumnFormat,
    InferredFormats,
    Spellings,
    infer_formats,
    pooled,
    spellings_in,
)
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.reading.files import Origin
from mastering.engine.reading.findings import counted
from mastering.engine.reading.options import RaggedRows, ReadOptions
from mastering.engine.reading.sources import Reading, about_ragged
from mastering.engine.reading.stage import read_on
from mastering.engine.related_tables.spec import RelatedSpec


@dataclass(frozen=True)
class RelatedRows:
    table: RelatedSpec
    pieces: Partitions[pa.Table]
    """The pieces hold text, under the table's own headers and in its own order."""
    formats: dict[str, ColumnFormat]
    """These are the formats of the columns that have totals, settled over all the rows."""
    date_doubts: Sequence[str] = ()
    """These columns of dates do not show whether the day or the month comes first."""

    @classmethod
    def of(cls, table: RelatedSpec, pieces: Partitions[pa.Table], schema: Schema) -> Self:
        """Infers a table's formats.

        Dates that show no order take the one that was chosen for their source.
        """
        (source,) = (each for each in schema.sources if each.name == table.source)
        (formats,), doubts = _formats_in(table, pieces, source.date_order)
        return cls(table, pieces, formats, [each.attribute for each in doubts])

    def figures(self) -> Partitions[pa.Table]:
        """Gives the columns that have totals as plain amounts and ISO dates, or null."""
        return self.pieces.map(partial(_figures, self.table, self.formats))

    def notes(self) -> list[str]:
        """Says what was guessed, and how many values each total leaves out. It quotes no value."""
        names = [*self.formats]

        def unread(written: pa.Table, read: pa.Table) -> list[int]:
            return [read[name].null_count - written[name].null_count for name in names]

        counts = np.sum(self.pieces.join(self.figures(), unread).collect(), axis=0, dtype=int)
        guessed = [
            f"No date in {quoted(name)} shows whether the day or the month comes first. "
            "They are read as month first."
            for name in self.date_doubts
        ]
        return guessed + [
            f"The totals leave out {counted(count, 'value')} of {quoted(name)} that cannot be read."
            for name, count in zip(names, counts.tolist(), strict=True)
            if count
        ]


class RelatedFile(NamedTuple):
    reading: Reading
    """Its table has at least the first rows."""
    pieces: Partitions[pa.Table]


def read_related(backend: Backend, origin: Origin, options: ReadOptions) -> RelatedFile:
    """Reads it as a source is read, but sets no row aside: that row would never be re-keyed."""
    options = replace(options, id_column="", ragged_rows=RaggedRows.SET_ASIDE)
    source = read_on(backend, origin, options)
    if ragged := source.reading.set_aside:
        raise InputError(
            f"{about_ragged(ragged)} Correct the file, or name the right separator, quote or "
            "header row. A related table must be whole."
        )
    rows = source.rows
    pieces = backend.distribute([rows]) if isinstance(rows, SourceTable) else rows
    return RelatedFile(source.reading, pieces.map(lambda own: own.values))


def _formats_in(
    table: RelatedSpec, pieces: Partitions[pa.Table], date_order: DateOrder | None
) -> InferredFormats:
    tags = dict.fromkeys(table.sums or (), Tag.NUMBER) | dict.fromkeys(table.latest or (), Tag.DATE)
    attributes = tuple(Attribute(*each) for each in tags.items())
    schema = Schema(attributes, (SourceSpec(table.name, {}, date_order=date_order),))

    def spellings(own: pa.Table) -> list[Spellings]:
        rows = np.arange(len(own))
        values = {name: gather(rows, own[name].combine_chunks(), len(own)) for name in tags}
        return spellings_in(Records(schema, np.zeros_like(rows), pa.nulls(len(own)), values))

    return infer_formats(schema, reduce(pooled, pieces.map(spellings).stream()))


def _figures(table: RelatedSpec, formats: dict[str, ColumnFormat], rows: pa.Table) -> pa.Table:
    figures = rows.select([])
    for name in table.sums or ():
        texts, commas = rows[name].combine_chunks(), formats[name].decimal_commas
        figures = figures.append_column(name, read_amounts(texts, decimal_commas=commas))
    for name in table.latest or ():
        dates = clean(rows[name].combine_chunks(), Tag.DATE, Lookups(), formats[name])
        figures = figures.append_column(name, in_iso(dates))
    return figures
