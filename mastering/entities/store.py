"""A cluster run's folder: each record's entity, a summary of each cluster, scores and links."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.blocking.models import PairRun
from mastering.blocking.store import BASELINE_FILE, PAIRS_FILE, load_generated, write_pairs
from mastering.engine.clustering.risks import assess
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.identity.fingerprints import fingerprints
from mastering.engine.matching import Matches
from mastering.entities.models import ClusterRun
from mastering.sources.files import RecordFiles

MEMBERS_FILE = "members.parquet"
CLUSTERS_FILE = "clusters.parquet"
LINKS_FILE = "links.parquet"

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


def save_clusters(
    run: ClusterRun, files: RecordFiles, cleaned: Records, matches: Matches, ids: pa.Array
) -> None:
    run.create_folder()
    files.link_into(run.folder)
    pairs, cluster_of, links = matches.pairs, matches.clustering.cluster_of, matches.rule_links
    members = pa.table({"row": np.arange(len(cluster_of)), "entity_id": ids.take(cluster_of)})
    pq.write_table(members, run.folder / MEMBERS_FILE, row_group_size=100_000)
    summaries = summarize(cleaned, pairs, matches.scores, cluster_of, ids, run.threshold)
    pq.write_table(summaries, run.folder / CLUSTERS_FILE, row_group_size=100_000)

    clauses = np.zeros(len(pairs), np.int32)
    if run.pair_run:
        (run.folder / BASELINE_FILE).hardlink_to(run.pair_run.folder / BASELINE_FILE)
        generated = load_generated(run.pair_run)
        clauses[pairs.find(generated.pairs)] = generated.clauses
    write_pairs(run.folder, pairs, clauses, matches.scores)
    keys = np.concatenate([np.empty(0, np.int64), *(each.keys for each in links)])
    rules = np.repeat(np.arange(len(links)), [*map(len, links)] or 0)
    pq.write_table(pa.table({"pair": keys, "rule": rules}), run.folder / LINKS_FILE)


def summarize(
    cleaned: Records, pairs: Pairs, scores: Floats, cluster_of: Ints, ids: pa.Array, cut: float
) -> pa.Table:
    """Of the clusters that `ids` names. Those numbered after them are only their neighbours."""
    risks = assess(cleaned, pairs, scores, cluster_of, cut)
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
    return pa.table([ids, *(each[: len(ids)] for each in columns)], schema=SUMMARY)


def load_scores(run: ClusterRun | PairRun) -> tuple[Pairs, Floats]:
    table = pq.ParquetFile(run.folder / PAIRS_FILE).read(["pair", "score"])
    return Pairs(table["pair"].to_numpy()), table["score"].to_numpy()


def load_links(run: ClusterRun) -> list[Pairs]:
    table = pq.ParquetFile(run.folder / LINKS_FILE).read()
    keys, rules = table["pair"].to_numpy(), table["rule"].to_numpy()
    return [Pairs(keys[rules == number]) for number in range(len(run.matching.rules))]
