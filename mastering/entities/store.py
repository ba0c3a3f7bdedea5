"""A cluster run's folder: each record's entity, a summary of each cluster, scores and links."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.blocking.models import PairRun
from mastering.blocking.store import BASELINE_FILE, PAIRS_FILE, write_pairs
from mastering.engine.blocking.generate import Generated
from mastering.engine.clustering.risks import Norms, assess
from mastering.engine.core.arrays import Floats, Ints, Mask, narrowed
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.core.threads import both
from mastering.engine.identity.fingerprints import fingerprints
from mastering.engine.matching import Matches
from mastering.engine.refreshing.matching import OldMatches
from mastering.entities.models import ClusterRun
from mastering.sources.files import RecordFiles
from mastering.sources.layers import write_plainly

MEMBERS_FILE = "members.parquet"
CLUSTERS_FILE = "clusters.parquet"
LINKS_FILE = "links.parquet"
_NORMS_FILE = "norms.json"
_ROWS_A_GROUP = 100_000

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


def save_clusters(
    run: ClusterRun,
    files: RecordFiles,
    matches: Matches,
    is_bound: Mask,
    summaries: Summaries,
    generated: Generated | None,
) -> None:
    run.create_folder()
    files.link_into(run.folder)
    (run.folder / _NORMS_FILE).write_bytes(msgspec.json.encode(summaries.norms))
    if run.pair_run:
        (run.folder / BASELINE_FILE).hardlink_to(run.pair_run.folder / BASELINE_FILE)
    both(
        partial(
            _write_members, run.folder, matches.clustering.cluster_of, is_bound, summaries.table
        ),
        partial(_write_pairs, run.folder, matches, generated),
    )


def _write_members(folder: Path, cluster_of: Ints, is_bound: Mask, summaries: pa.Table) -> None:
    ids = summaries["entity_id"].take(cluster_of)
    members = {"row": np.arange(len(cluster_of)), "entity_id": ids}
    for_a_refresh = {"cluster": narrowed(cluster_of), "is_bound": is_bound}
    write_plainly(pa.table(members | for_a_refresh), folder / MEMBERS_FILE, _ROWS_A_GROUP)
    write_plainly(summaries, folder / CLUSTERS_FILE, _ROWS_A_GROUP)


def _write_pairs(folder: Path, matches: Matches, generated: Generated | None) -> None:
    pairs, links = matches.pairs, matches.rule_links
    clauses = np.zeros(len(pairs), np.int32)
    if generated:
        clauses[pairs.find(generated.pairs)] = generated.clauses
    write_pairs(folder, pairs, clauses, matches.scores)
    keys = np.concatenate([np.empty(0, np.int64), *(each.keys for each in links)])
    rules = np.repeat(np.arange(len(links)), [*map(len, links)] or 0)
    pq.write_table(pa.table({"pair": keys, "rule": rules}), folder / LINKS_FILE)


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


def load_norms(run: ClusterRun) -> Norms:
    return msgspec.json.decode((run.folder / _NORMS_FILE).read_bytes(), type=Norms)


def load_summaries(run: ClusterRun) -> Summaries:
    """As the run made them, with no edits."""
    return Summaries(pq.ParquetFile(run.folder / CLUSTERS_FILE).read(), load_norms(run))


def load_matches(run: ClusterRun) -> OldMatches:
    """As the run made them, with no edits."""
    members = pq.ParquetFile(run.folder / MEMBERS_FILE).read(["cluster", "is_bound"])
    cluster_of, is_bound = (column.to_numpy() for column in members.columns)
    return OldMatches(run.model, run.threshold, *load_scores(run), cluster_of, is_bound)


def load_scores(run: ClusterRun | PairRun) -> tuple[Pairs, Floats]:
    table = pq.ParquetFile(run.folder / PAIRS_FILE).read(["pair", "score"])
    return Pairs(table["pair"].to_numpy()), table["score"].to_numpy()


def load_links(run: ClusterRun) -> list[Pairs]:
    table = pq.ParquetFile(run.folder / LINKS_FILE).read()
    keys, rules = table["pair"].to_numpy(), table["rule"].to_numpy()
    return [Pairs(keys[rules == number]) for number in range(len(run.matching.rules))]
