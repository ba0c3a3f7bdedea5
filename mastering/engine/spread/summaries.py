"""Summarizes clusters in parts. Each is assessed among the records that its risks depend on."""

import numpy as np
import pyarrow as pa

from mastering.engine.clustering.risks import Norms, Tally, tally, telling_keys
from mastering.engine.core.arrays import Ints, ranks
from mastering.engine.core.pairs import Scored
from mastering.engine.spread.equality import equal_values
from mastering.engine.spread.parts import Letters, Parts, by_lot, by_ranges
from mastering.engine.spread.spread_records import Some, SpreadRecords
from mastering.engine.summaries import summarize

_FIRST = "first"


def summaries_in_parts(
    records: SpreadRecords,
    scored: Parts[Scored],
    first_of: Parts[Ints],
    entity_ids: Parts[pa.Array],
    threshold: float,
) -> tuple[Parts[pa.Table], Norms]:
    """In the order of the clusters. `first_of` and `entity_ids` have an entry for each record."""
    records, homes = records.without_counts(), records.homes
    count = records.parts_for(len(records) + scored.total(lambda own: len(own.pairs)))

    def by_cluster(home: int, both: tuple[Ints, pa.Array]) -> Letters[pa.Table]:
        table = pa.table({"row": homes.rows_of(home), _FIRST: both[0], "entity_id": both[1]})
        return ((place, table.take(at)) for place, at in by_lot(both[0], count))

    def to_both_ends(own: Scored) -> Letters[Scored]:
        ends = np.append(own.pairs.left, own.pairs.right)
        return ((home, own.take(at % len(own.pairs))) for home, at in homes.of(ends))

    def onwards(home: int, both: tuple[Ints, list[Scored]]) -> Letters[Scored]:
        firsts, own, (start, end) = both[0], Scored.joined(both[1]), homes.edges[home : home + 2]
        for rows in (own.pairs.left, own.pairs.right):
            here = np.flatnonzero((start <= rows) & (rows < end))
            places = by_lot(firsts[rows[here] - start], count)
            yield from ((place, own.take(here[at])) for place, at in places)

    def touching(pairs: Parts[Scored]) -> Parts[Scored]:
        at_home = first_of.beside(pairs.map(to_both_ends).delivered(homes.count))
        return at_home.numbered(onwards).delivered(count).map(_once_each)

    members = first_of.beside(entity_ids).numbered(by_cluster).delivered(count).map(_joined).kept()
    known = touching(scored).kept()
    others = known.join(touching(_lookalikes(records)), lambda x, y: x.pairs | y.pairs)
    around = records.fetch(members.join(others, lambda own, x: x.rows(own["row"].to_numpy())))
    parts = members.beside(around.kept())

    def tallied(both: tuple[pa.Table, Some]) -> Tally:
        own, some = both
        places = np.searchsorted(some.rows, own["row"].to_numpy())
        return tally(some.records.take(places), ranks(own[_FIRST].to_numpy()))

    norms = Norms.of(parts.map(tallied).collect())

    def summarized(both: tuple[pa.Table, Some], pairs: Scored) -> pa.Table:
        own, some = both
        firsts, at, numbers = np.unique(own[_FIRST], return_index=True, return_inverse=True)
        cluster_of = np.full(len(some.rows), len(firsts))
        cluster_of[np.searchsorted(some.rows, own["row"].to_numpy())] = numbers
        ids, among = own["entity_id"].take(at), pairs.pairs.among(some.rows)
        found = summarize(some.records, among, pairs.scores, cluster_of, ids, threshold, norms)
        return found.table.append_column(_FIRST, [firsts])

    ranged = by_ranges(parts.join(known, summarized), lambda own: own[_FIRST].to_numpy())
    return ranged.map(lambda x: pa.concat_tables(x).sort_by(_FIRST).drop_columns(_FIRST)), norms


def _lookalikes(records: SpreadRecords) -> Parts[Scored]:
    """Links from each record with a telling key to the first that has it. They have no score."""
    links = equal_values(records, telling_keys(records.schema))
    return links.map(lambda own: Scored(own, np.full(len(own), np.nan)))


def _once_each(letters: list[Scored]) -> Scored:
    together = Scored.joined(letters)
    return together.take(np.flatnonzero(np.diff(together.pairs.keys, prepend=-1)))


def _joined(letters: list[pa.Table]) -> pa.Table:
    none = pa.schema({"row": pa.int64(), _FIRST: pa.int64(), "entity_id": pa.string()})
    return pa.concat_tables([none.empty_table(), *letters])
