"""Stores a cluster run: each record's entity, a summary of each cluster, scores and links."""

from collections.abc import Iterable, Sequence

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.blocking.store import UNSUPERVISED_FILE, load_scores, write_pairs
from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import pairs_in_order
from mastering.engine.blocking.blocker import Finds
from mastering.engine.blocking.stage import with_clauses
from mastering.engine.clustering.risks import Norms
from mastering.engine.clustering.stage import Clusters
from mastering.engine.core.arrays import Ints, Mask, narrowed
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.threads import both
from mastering.engine.identity.stage import number_clusters
from mastering.engine.identity.summaries import Summaries
from mastering.engine.incremental.scores import OldClusters
from mastering.entities.models import ClusterRun
from mastering.sources.files import RecordFiles
from mastering.sources.layers import Layers
from mastering.sources.table_files import TableWriter, write_plainly

MEMBERS_FILE = "members.parquet"
CLUSTERS_FILE = "clusters.parquet"
LINKS_FILE = "links.parquet"
_NORMS_FILE = "norms.json"
_ROWS_A_GROUP = 100_000


def save_clusters(
    run: ClusterRun,
    files: RecordFiles,
    clusters: Clusters,
    ids: Dataset[pa.Array],
    summaries: Iterable[pa.Table],
    norms: Norms,
    finds: Partitions[Finds] | None,
) -> None:
    """Writes the run's folder. With `finds`, each pair is listed with the clauses that found it."""
    pairs, cluster_of = with_clauses(clusters.scored, finds), number_clusters(clusters.first_of)[0]
    columns = (each.partitions for each in (ids, cluster_of, clusters.is_bound))
    members = zip_with(lambda *own: own, *columns).stream()
    run.create_folder()
    files.link_into(run.folder)
    (run.folder / _NORMS_FILE).write_bytes(msgspec.json.encode(norms))
    if run.pair_run:
        (run.folder / UNSUPERVISED_FILE).hardlink_to(run.pair_run.folder / UNSUPERVISED_FILE)

    def write_entities() -> None:
        _write_members(run, members)
        write_plainly(summaries, run.folder / CLUSTERS_FILE, _ROWS_A_GROUP)

    def write_the_rest() -> None:
        write_pairs(run.folder, pairs_in_order(pairs))
        _write_links(run, clusters.rule_links)

    both(write_entities, write_the_rest)


def _write_members(run: ClusterRun, pieces: Iterable[tuple[pa.Array, Ints, Mask]]) -> None:
    path = run.folder / MEMBERS_FILE
    with TableWriter(path, _ROWS_A_GROUP, plainly=True, numbered_as="row") as writer:
        for ids, cluster_of, is_bound in pieces:
            for_a_refresh = {"cluster": narrowed(cluster_of), "is_bound": is_bound}
            writer.add(pa.table({"entity_id": ids, **for_a_refresh}))


def _write_links(run: ClusterRun, by_rule: Sequence[Partitions[Pairs]]) -> None:
    with TableWriter(run.folder / LINKS_FILE, _ROWS_A_GROUP) as writer:
        writer.add(pa.schema({"pair": pa.int64(), "rule": pa.int64()}).empty_table())
        for rule, pieces in enumerate(by_rule):
            for links in pairs_in_order(pieces):
                writer.add(pa.table({"pair": links.keys, "rule": np.full(len(links), rule)}))


def load_norms(run: ClusterRun) -> Norms:
    return msgspec.json.decode((run.folder / _NORMS_FILE).read_bytes(), type=Norms)


def load_summaries(run: ClusterRun) -> Summaries:
    """Reads them as the run made them, with no edits."""
    return Summaries(pq.ParquetFile(run.folder / CLUSTERS_FILE).read(), load_norms(run))


def load_entity_ids(run: ClusterRun, rows: Ints | None) -> pa.Array:
    """Reads them as the run made them, with no edits."""
    return Layers(run.folder / MEMBERS_FILE, _ROWS_A_GROUP).read(["entity_id"], rows)[0]


def load_cluster_numbers(run: ClusterRun) -> Ints:
    """Reads them as the run made them, with no edits."""
    return np.asarray(pq.ParquetFile(run.folder / MEMBERS_FILE).read(["cluster"])[0], np.int32)


def load_old_clusters(run: ClusterRun) -> OldClusters:
    """Reads them as the run made them, with no edits."""
    members = pq.ParquetFile(run.folder / MEMBERS_FILE).read(["cluster", "is_bound"])
    cluster_of, is_bound = (column.to_numpy() for column in members.columns)
    scored = load_scores(run)
    return OldClusters(run.model, run.threshold, scored, cluster_of, is_bound, run.is_refitted)


def load_links(run: ClusterRun) -> list[Pairs]:
    table = pq.ParquetFile(run.folder / LINKS_FILE).read()
    keys, rules = table["pair"].to_numpy(), table["rule"].to_numpy()
    return [Pairs(keys[rules == number]) for number in range(len(run.matching.rules))]
