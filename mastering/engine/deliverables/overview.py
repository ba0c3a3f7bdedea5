"""Sums up all of a run's clusters, for the page of its results."""

from collections import Counter
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.clustering.stage import Clusters, Components
from mastering.engine.core.arrays import distinct
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.values import gather
from mastering.engine.deliverables.outcome import Outcome


def least_sure(outcome: Outcome, count: int) -> list[tuple[str, int, float]]:
    """Gives the id, size and confidence of the least sure clusters that nobody has approved."""
    tables = outcome.standings.partitions.map(partial(_least_sure, count)).collect()
    found = _least_sure(count, pa.concat_tables(tables)).to_pylist()
    return [(each["entity_id"], each["cluster_size"], each["weakest"]) for each in found]


def _least_sure(count: int, standings: pa.Table) -> pa.Table:
    is_open = (pc.field("cluster_size") > 1) & ~pc.field("cluster_approved")
    names = ["entity_id", "cluster_size", "weakest", "cluster_approved"]
    clusters = standings.filter(is_open).group_by(names).aggregate([])
    return clusters.sort_by([("weakest", "ascending"), ("entity_id", "ascending")])[:count]


def combinations_of_sources(clusters: Clusters) -> Counter[tuple[int, ...]]:
    """Counts the clusters that have records in just these sources, given by their positions."""
    return sum(clusters.components.map(_combinations).collect(), Counter())


def _combinations(own: Components) -> Counter[tuple[int, ...]]:
    clusters, sources = split_keys(distinct(directed_keys(own.cluster_of, own.records.source_of)))
    lists = gather(clusters, pa.array(sources).cast(pa.string()), int(clusters[-1]) + 1)
    counted = pc.value_counts(pc.binary_join(lists, " ")).to_pylist()
    return Counter({(*map(int, x["values"].split()),): x["counts"] for x in counted})
