"""Cuts the rows of second parties from their sources' rows, wherever those are held."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.core.arrays import Mask
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Lookup, Schema, SourceSpec
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.bad_values import is_placeholder
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.reading.differences import with_only
from mastering.engine.reading.stage import SourceRows, Tables

_NO_EMPLOYER = (
    *("RETIRED", "SELF", "SELF EMPLOYED", "NOT EMPLOYED", "UNEMPLOYED", "HOMEMAKER", "STUDENT"),
    *("FREELANCE", "INFORMATION REQUESTED", "REQUESTED"),
)


def party_table(schema: Schema, party: SourceSpec, whole: SourceTable) -> SourceTable:
    """Takes the party's columns from its source, and the rows that name somebody in them."""
    values, is_named = with_only(whole, party.columns).values, np.zeros(len(whole), bool)
    nobodies = {**schema.lookups.get(Lookup.PLACEHOLDERS, {}), **dict.fromkeys(_NO_EMPLOYER, "")}
    lookups = Lookups({Lookup.PLACEHOLDERS: nobodies})
    for column in values.columns:
        cells = column.combine_chunks()
        is_named |= as_mask(cells.is_valid()) & ~is_placeholder(cells.fill_null(""), lookups)
    return SourceTable(whole.ids.filter(is_named), values.filter(is_named))


def without_columns(
    table: SourceTable, columns: Sequence[str], rows: Mask | None = None
) -> SourceTable:
    """Empties some columns, in all rows or in some."""
    emptied = pa.array(np.ones(len(table), bool) if rows is None else rows)
    values = {
        name: pc.if_else(emptied, None, cells) if name in columns else cells
        for name, cells in zip(table.values.column_names, table.values.columns, strict=True)
    }
    return replace(table, values=pa.table(values))


def with_party_tables(schema: Schema, tables: Mapping[str, SourceTable]) -> dict[str, SourceTable]:
    return {**tables, **{x.name: party_table(schema, x, tables[x.of]) for x in schema.parties}}


def with_parties_of(schema: Schema, source: str, table: SourceTable) -> dict[str, SourceTable]:
    """Gives one source's table and those of its parties, by name."""
    return {source: table} | {
        x.name: party_table(schema, x, table) for x in schema.parties_of(source)
    }


def with_party_rows(schema: Schema, sources: Mapping[str, SourceRows]) -> dict[str, SourceRows]:
    def of(party: SourceSpec) -> SourceRows:
        rows, cut = sources[party.of], partial(party_table, schema, party)
        return cut(rows) if isinstance(rows, SourceTable) else rows.map(cut)

    return {**sources, **{each.name: of(each) for each in schema.parties}}


def ids_of_party(
    party: SourceSpec, tables: Partitions[Tables], records: Dataset[Records], ids: Dataset[pa.Array]
) -> Partitions[pa.Array]:
    """Gives each record the entity id of this party in its row, or null.

    A party's records are in the order of the rows that name it, so counting those finds them.
    """
    schema = records.schema

    def naming(held: Tables, own: Records) -> Mask:
        rows, names_it = own.rows_in(party.of), np.zeros(len(own), bool)
        named = party_table(schema, party, held[party.of]).ids
        names_it[rows] = as_mask(pc.is_in(own.ids[rows], named))
        return names_it

    def spread(found: pa.Array, names_it: Mask) -> pa.Array:
        return found.take(pa.array(np.cumsum(names_it) - 1, mask=~names_it))

    masks = zip_with(naming, tables, records.partitions).persist()
    first = sum(records.layout.source_sizes[: schema.sources.index(party)])
    starts = np.cumsum([first, *masks.map(np.count_nonzero).collect()])
    rows = masks.map_indexed(lambda index, _: np.arange(starts[index], starts[index + 1]))
    return ids.look_up(rows).join(masks, spread)
