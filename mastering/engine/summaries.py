"""What lists of clusters show of each: its size, score, risks, fingerprint and first record."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.clustering.risks import Norms, assess
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import Pairs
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
    """A row for each cluster, in the columns of `SUMMARY`."""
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
    """Of the clusters that `ids` names. Those numbered after them are only their neighbours."""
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
