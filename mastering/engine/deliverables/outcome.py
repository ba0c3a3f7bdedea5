"""Sets a run's records beside what became of each, for the workbook and the report."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.dataset import Dataset
from mastering.engine.clustering.review import SCORE_DECIMALS, Review
from mastering.engine.core.arrays import Ints, Mask, distinct, first_positions
from mastering.engine.core.own_columns import CERTAINTY, giving_way
from mastering.engine.core.pairs import directed_keys
from mastering.engine.core.records import Records, as_one_text
from mastering.engine.identity.confidence import by_weakest_record
from mastering.engine.survivorship.entities import beside

SURE = 0.9
"""A cluster is doubtful if one of its records has less confidence than this."""
UNRANKED = np.iinfo(np.int64).max

Ranking = Callable[[pa.Table], Ints]
"""Gives each record its cluster's place in some order, or `UNRANKED` to leave it out."""


@dataclass(frozen=True)
class Outcome:
    originals: Dataset[Records]
    standings: Dataset[pa.Table]
    """Holds each record's `entity_id`, and the columns that `with_cluster_facts` gives."""
    review: Review
    """These are the likely matches that were left apart, by their records' rows."""

    def ranks(self, ranking: Ranking, most: int) -> Ints:
        """Gives, in rising order, the ranks of the first `most` records in a ranking."""

        def lowest(own: pa.Table) -> Ints:
            ranks = ranking(own)
            return np.sort(ranks[ranks != UNRANKED])[:most]

        return np.sort(np.concatenate(self.standings.partitions.map(lowest).collect()))[:most]

    def first_clusters(self, ranking: Ranking, count: int) -> list[Ints]:
        """Gives the rows of the records of each of the first few clusters in a ranking."""

        def lowest(rows: Ints, own: pa.Table) -> Ints:
            ranks = ranking(own)
            is_kept = np.isin(ranks, distinct(ranks[ranks != UNRANKED])[:count])
            return np.stack([ranks[is_kept], rows[is_kept]])

        ranks, rows = np.hstack(self.standings.map_with_rows(lowest).partitions.collect())
        return [rows[ranks == each] for each in distinct(ranks)[:count]]

    def table_at(self, rows: Ints) -> pa.Table:
        """Gives the `records_table` of a few rows, which may repeat and be in any order."""
        wanted = distinct(rows)
        table = records_table(self.originals.gather(wanted), self.standings.gather(wanted))
        return table.take(np.searchsorted(wanted, rows))


def with_cluster_facts(certainty: pa.Table, cluster_of: Ints, rows: Ints) -> pa.Table:
    """Adds to each record the row of its cluster's `first` record, and the `weakest` confidence."""
    weakest = by_weakest_record(certainty, cluster_of)["confidence"].take(cluster_of)
    table = certainty.append_column("first", [rows[first_positions(cluster_of)]])
    return table.append_column("weakest", weakest)


def records_table(records: Records, standings: pa.Table) -> pa.Table:
    """Gives a row for each record: its entity, how sure that is, and its values as written."""
    ours = {name: standings[name] for name in ("entity_id", *CERTAINTY.names)}
    ours |= {"source": records.sources, "record_id": records.ids}
    values = {name: as_one_text(each) for name, each in records.values.items()}
    return beside(ours, giving_way(values, ours))


def least_sure_first(standings: pa.Table) -> Ints:
    weakest = np.rint(standings["weakest"].to_numpy() * 10**SCORE_DECIMALS).astype(np.int64)
    return _ranked(standings, weakest, is_merged(standings))


def doubtful_first(standings: pa.Table) -> Ints:
    return np.where(is_doubtful(standings), least_sure_first(standings), UNRANKED)


def largest_first(standings: pa.Table) -> Ints:
    sizes = standings["cluster_size"].to_numpy()
    return _ranked(standings, np.iinfo(np.int32).max - sizes, is_merged(standings))


def is_merged(standings: pa.Table) -> Mask:
    return np.asarray(pc.greater(standings["cluster_size"], 1))


def is_doubtful(standings: pa.Table) -> Mask:
    doubtful: Mask = is_merged(standings) & (standings["weakest"].to_numpy() < SURE)
    return doubtful


def _ranked(standings: pa.Table, order: Ints, is_listed: Mask) -> Ints:
    return np.where(is_listed, directed_keys(order, standings["first"].to_numpy()), UNRANKED)
