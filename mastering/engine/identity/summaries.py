"""Works out each cluster's size, score, risks, fingerprint and first record, for the lists."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.backends.dataset import Dataset, Subset
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import tables_in_order
from mastering.engine.clustering.risks import ClusterCounts, Norms, assess, tally, telling_keys
from mastering.engine.clustering.stage import Clusters, Components, equal_on
from mastering.engine.core.arrays import Floats, Ints, places_in
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import Records
from mastering.engine.identity.fingerprints import fingerprints

SUMMARY = pa.schema(
    {
        "entity_id": pa.string(),
        "size": pa.int64(),
        "score": pa.float64(),
        "flags": pa.int64(),
        "risk": pa.float64(),
        "fingerprint": pa.string(),
        "source": pa.string(),
        "id": pa.string(),
    }
)


class Summaries(NamedTuple):
    table: pa.Table
    """It has a row for each cluster, in the columns of `SUMMARY`."""
    norms: Norms


def summarize(
    cleaned: Records,
    pairs: Pairs,
    scores: Floats,
    cluster_of: Ints,
    ids: pa.Array,
    cut: float,
    norms: Norms | None = None,
) -> Summaries:
    """Summarizes the clusters that `ids` names. Any numbered after them are their neighbours."""
    risks = assess(cleaned, pairs, scores, cluster_of, cut, norms)
    _, firsts, sizes = np.unique(cluster_of, return_index=True, return_counts=True)
    columns = [
        sizes,
        pa.array(risks.mean_score, from_pandas=True),
        risks.flags,
        risks.risk,
        fingerprints(cleaned.sources, cleaned.ids, cluster_of),
        cleaned.sources.take(firsts),
        cleaned.ids.take(firsts),
    ]
    table = pa.table([ids, *(each[: len(ids)] for each in columns)], schema=SUMMARY)
    return Summaries(table, risks.norms)


def summarize_clusters(
    records: Dataset[Records], clusters: Clusters, ids: Dataset[pa.Array]
) -> tuple[Partitions[pa.Table], Norms]:
    """Gives them in order. Each cluster is assessed among the records that its risks depend on."""
    grouping, threshold, norms = clusters.grouping, clusters.scores.threshold, None
    scored = grouping.pairs_touching(clusters.scored)
    wanted = scored.join(grouping.rows, lambda own, rows: own.pairs.rows(rows))
    if records.is_split:
        lookalikes = equal_on(records, telling_keys(records.schema))
        wanted = grouping.pairs_touching(lookalikes).join(wanted, Pairs.rows)
    around = records.fetch(wanted)

    def tallied(own: Components, held: Subset[Records]) -> ClusterCounts:
        return tally(held.values.take(places_in(held.rows, own.rows)), own.cluster_of)

    if grouping.count > 1:
        around = around.persist()
        norms = Norms.of(clusters.components.join(around, tallied).collect())

    def summarized(
        own: Components, held: Subset[Records], known: Scored, entity_of: pa.Array
    ) -> tuple[Ints, Summaries]:
        firsts = own.firsts
        cluster_of = np.full(len(held.rows), len(firsts))
        cluster_of[places_in(held.rows, own.rows)] = own.cluster_of
        known, names = known.among(held.rows), entity_of.take(firsts)
        return own.rows[firsts], summarize(held.values, *known, cluster_of, names, threshold, norms)

    found = zip_with(
        summarized, clusters.components, around, scored, grouping.gather(ids)
    ).persist()
    tables = tables_in_order(found.map(lambda own: (own[0], own[1].table)))
    return tables, norms or found.map(lambda own: own[1].norms).only()
