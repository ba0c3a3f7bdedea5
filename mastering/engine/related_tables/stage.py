"""Attaches a related table's rows to their records, to add them up and to re-key them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.dataset import Dataset, rows_with_ids
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import exchange
from mastering.engine.core.amounts import sum_amounts
from mastering.engine.core.arrays import Ints
from mastering.engine.core.errors import quoted
from mastering.engine.core.own_columns import giving_way, name_among
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask, gather
from mastering.engine.related_tables.rows import RelatedRows
from mastering.engine.related_tables.spec import RelatedSpec, with_totals
from mastering.engine.survivorship.entities import beside


@dataclass(frozen=True)
class Attached:
    rows: RelatedRows
    records: Dataset[Records]

    @property
    def table(self) -> RelatedSpec:
        return self.rows.table

    @cached_property
    def record_of(self) -> Partitions[Ints]:
        """Gives each related row the row of its record, or -1 for an unknown or missing id."""
        source, column = self.table.source, self.table.column
        ids = self.rows.pieces.map(lambda own: own[column].combine_chunks())
        return rows_with_ids(self.records, source, ids).persist()

    def unknown(self) -> Partitions[pa.Table]:
        """Gives the rows that belong to no record."""
        return self.rows.pieces.join(self.record_of, lambda own, rows: own.filter(rows < 0))

    def unknown_note(self) -> str:
        """Says how many rows belong to no record, if any do."""
        count, table = self.record_of.total(lambda rows: int((rows < 0).sum())), self.table
        note = f"{table.name}: Rows whose {quoted(table.column)} is no id of {quoted(table.source)}"
        return f"{note}: {count:,}. They stay as they are, and count in no total." if count else ""

    def totals(self) -> Dataset[dict[str, pa.ListArray]]:
        """Gives each record its values of the table's totals."""
        layout = self.records.layout

        def addressed(figures: pa.Table, rows: Ints) -> tuple[pa.Table, Ints]:
            known = figures.append_column("", [rows]).filter(rows >= 0)
            return known, layout.partition_of(rows[rows >= 0])

        figures = exchange(self.rows.figures().join(self.record_of, addressed), layout.count)
        both = self.records.beside(self.records.partitions.zip(figures))
        return both.map_with_rows(partial(_totals, self.table))

    def rekeyed(self, survivors: Dataset[pa.Table]) -> Partitions[pa.Table]:
        """Gives every row its survivor's id, and then the id that it had and its entity's.

        `survivors` has each record's `survivor_id` and `entity_id`. An unknown id stays.
        """
        column = self.table.column

        def rekeyed(own: pa.Table, rows: Ints, found: pa.Table) -> pa.Table:
            found = found.take(pa.array(np.cumsum(rows >= 0) - 1, mask=rows < 0))
            columns = dict(zip(own.column_names, own.columns, strict=True))
            columns[column] = pc.coalesce(found["survivor_id"], own[column])
            ours = {f"old_{column}": own[column], "entity_id": found["entity_id"]}
            return beside(giving_way(columns, ours), ours)

        named = survivors.map(lambda own: own.select(["survivor_id", "entity_id"]))
        found = named.look_up(self.record_of.map(lambda rows: rows[rows >= 0]))
        return zip_with(rekeyed, self.rows.pieces, self.record_of, found)

    def moved(self, survivors: Dataset[pa.Table]) -> Partitions[pa.Table]:
        """Gives those of the re-keyed rows whose id changes."""
        column = self.table.column

        def changed(own: pa.Table) -> pa.Table:
            return own.filter(pc.not_equal(own[name_among(column, own.column_names)], own[-2]))

        return self.rekeyed(survivors).map(changed)


def attach(related: Sequence[RelatedRows], records: Dataset[Records]) -> list[Attached]:
    """Refuses a table of which no row has a record, since it must have the wrong column."""
    attached = [Attached(rows, records) for rows in related]
    for each in attached:
        if not each.record_of.total(lambda rows: int((rows >= 0).sum())):
            raise each.table.nothing_attached()
    return attached


def beside_totals(records: Dataset[Records], attached: Sequence[Attached]) -> Dataset[Records]:
    """Gives the records with their related tables' totals as further attributes."""

    def extended(table: RelatedSpec, own: Records, totals: dict[str, pa.ListArray]) -> Records:
        return replace(
            own, schema=with_totals(own.schema, [table]), values={**own.values, **totals}
        )

    for each in attached:
        records = records.join(each.totals(), partial(extended, each.table))
    schema = with_totals(records.schema, [each.table for each in attached])
    return replace(records, layout=replace(records.layout, schema=schema))


def _totals(
    table: RelatedSpec, rows: Ints, both: tuple[Records, pa.Table]
) -> dict[str, pa.ListArray]:
    """Adds up the figures of each record.

    The last column of the figures has each one's record. Another source's records get none.
    """
    (records, figures), size = both, len(rows)
    owner_of = np.searchsorted(rows, figures[-1].to_numpy())
    is_other = ~as_mask(pc.equal(records.sources, table.source))
    columns = [
        pa.array(np.bincount(owner_of, minlength=size), mask=is_other).cast(pa.string()),
        *(sum_amounts(figures[x].combine_chunks(), owner_of, size) for x in table.sums or ()),
        *(_latest(figures[x], owner_of, size) for x in table.latest or ()),
    ]
    lists = (gather(np.arange(size), each, size) for each in columns)
    return dict(zip((each.name for each in table.totals), lists, strict=True))


def _latest(dates: pa.ChunkedArray, owner_of: Ints, size: int) -> pa.Array:
    found = (
        pa.table({"owner": owner_of, "date": dates}).group_by("owner").aggregate([("date", "max")])
    )
    places = pc.index_in(pa.array(np.arange(size)), found["owner"])
    return found["date_max"].combine_chunks().take(places)
