"""The tables of a run in parts, in the order and under the ids that one machine gives them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from msgspec import structs

from mastering.engine.core.arrays import Ints, distinct, ranks
from mastering.engine.core.decisions import Override
from mastering.engine.identity.entity_ids import minted_ids
from mastering.engine.preparing.prepare import IGNORED, Prepared
from mastering.engine.results import CLUSTER_COLUMNS, Entities
from mastering.engine.spread.identity import Numbering
from mastering.engine.spread.parts import Letters, Parts, by_lot
from mastering.engine.spread.spread_records import Some, SpreadRecords
from mastering.engine.survivorship.golden import homes_of
from mastering.engine.survivorship.picking import NONE
from mastering.engine.survivorship.rules import Survivorship


def clusters_tables(originals: SpreadRecords, numbering: Numbering) -> Parts[pa.Table]:
    def table(some: Some, numbers: Ints) -> pa.Table:
        columns = [some.records.sources, some.records.ids, minted_ids(numbers)]
        return pa.table(columns, names=CLUSTER_COLUMNS)

    return originals.parts.join(numbering.of_records(), table)


def golden_tables(
    usable: SpreadRecords,
    cleaned: SpreadRecords,
    numbering: Numbering,
    rules: Survivorship,
    overrides: Sequence[Override],
) -> Parts[pa.Table]:
    """`usable` has the original values, less the bad ones."""
    homes, count, before = usable.homes, usable.parts_for(2 * len(usable)), numbering.before
    overrides = _in_one_cluster(overrides, usable, numbering.first_of)

    def by_cluster(both: tuple[Some, Some], first_of: Ints) -> Letters[tuple[Some, Some, Ints]]:
        for place, at in by_lot(first_of, count):
            yield place, (both[0].take(at), both[1].take(at), first_of[at])

    def golden(letters: list[tuple[Some, Some, Ints]]) -> Letters[pa.Table]:
        """A cluster's first record stands in for its id, until that record's home numbers it."""
        if not letters:
            return
        written, prepared, firsts = zip(*letters, strict=True)
        first_of, records = np.concatenate(firsts), Some.joined(written).records
        values = Prepared(Some.joined(prepared).records, IGNORED.empty_table())
        names = distinct(first_of)
        entities = Entities(records, values, ranks(first_of), pa.array(names), rules, overrides)
        table = entities.golden_table()
        yield from ((home, table.take(at)) for home, at in homes.of(names))

    def with_ids(home: int, tables: list[pa.Table]) -> pa.Table | None:
        if not tables:
            return None
        table = pa.concat_tables(tables).sort_by("entity_id")
        return table.set_column(
            0, "entity_id", minted_ids(before[home] + 1 + np.arange(len(table)))
        )

    members = usable.parts.beside(cleaned.without_counts().parts).join(
        numbering.first_of, by_cluster
    )
    return members.delivered(count).map(golden).delivered(homes.count).numbered(with_ids)


def _in_one_cluster(
    overrides: Sequence[Override], records: SpreadRecords, first_of: Parts[Ints]
) -> list[Override]:
    """Each on one record of the cluster that it goes to, or other parts would apply it too."""
    some, homes = records.named([ref for each in overrides for ref in each.records]), records.homes
    if not len(some.rows):
        return []
    found = first_of.numbered(lambda home, own: own[np.isin(homes.rows_of(home), some.rows)])
    firsts = np.concatenate(found.collect())
    chosen = homes_of(overrides, some.records, firsts)
    return [
        structs.replace(each, records=(some.records.ref(row),))
        for each, first in zip(overrides, chosen, strict=True)
        if first != NONE
        for row in np.flatnonzero(firsts == first)[:1]
    ]
