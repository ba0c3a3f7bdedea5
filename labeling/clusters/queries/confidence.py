"""Tells how sure the current clusters are. It follows edits, labels and approvals at once."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from labeling.clusters.models import Mode
from labeling.clusters.queries import approvals_holding, decisions_of, labels_among
from labeling.clusters.queries.review import LeftApart
from mastering.blocking.store import PAIRS_FILE, load_leaders
from mastering.engine.core.arrays import Ints, first_positions
from mastering.engine.core.decisions import Decisions, Verdict
from mastering.engine.core.own_columns import CERTAINTY
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import RecordRef
from mastering.engine.core.values import codes_of
from mastering.engine.identity.confidence import certainty_table, confidence_inside
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.scores import pairs_touching
from mastering.entities.queries.stored_tables import stored
from mastering.projects.sql import query

_PAIRS_A_BATCH = 1_000_000


class Unsure(NamedTuple):
    entity_id: str
    size: int
    confidence: float
    """This is the confidence of its least sure record."""


def certainty_of(clusters: Clusters) -> pa.Table:
    """Gives `cluster_size`, `confidence` and `cluster_approved` for every record, in order."""
    return pq.ParquetFile(certainty_file(clusters)).read(CERTAINTY.names)


def certainty_file(clusters: Clusters) -> Path:
    """Gives the file that keeps `certainty_of`, with each `entity_id`, until its inputs change."""
    run = clusters.run

    def make() -> list[pa.Table]:
        ids = clusters.every_id()
        cluster_of, records = codes_of(ids), replace(run.records.names(), leader_of=_leaders(run))
        scored, review = _scores_inside(run, cluster_of), LeftApart(clusters).in_doubt()
        table = certainty_table(records, scored, cluster_of, decisions_of(run.project), review)
        return [table.append_column("entity_id", ids)]

    return stored(run, "confidence", Freshness(run).results, ["rows"], make)[0]


def least_sure(clusters: Clusters, count: int) -> list[Unsure]:
    """Lists the clusters of several records that nobody has approved, the least sure first."""
    sql = """SELECT entity_id, count(*), min(confidence) FROM file
        WHERE cluster_size > 1 AND NOT cluster_approved GROUP BY 1 ORDER BY 3, 1 LIMIT ?"""
    return [Unsure(*row) for row in query(sql, [count], file=certainty_file(clusters))]


def confidence_in(clusters: Clusters, entity_ids: Collection[str]) -> dict[RecordRef, float]:
    """Gives the confidence of each record of a few clusters, without reading all the others.

    A record that is alone is left out, since its confidence comes from the pairs to review.
    """
    run, members = clusters.run, clusters.rows_of(entity_ids)
    if not members:
        return {}
    rows, cluster_of = np.array([*members], int), codes_of(pa.array(members.values(), pa.string()))
    records, leaders = run.records.names(rows), _leaders(run)
    refs = [*map(records.ref, range(len(rows)))]
    confidence = confidence_inside(
        Scored(*pairs_touching(run, members)).among(rows),
        cluster_of,
        _decisions_among(run, refs).among(records),
        None if leaders is None else first_positions(codes_of(pa.array(leaders[rows]))),
    )
    merged = np.flatnonzero(np.bincount(cluster_of)[cluster_of] > 1).tolist()
    return {refs[at]: float(confidence[at]) for at in merged}


def _decisions_among(run: ClusterRun, refs: list[RecordRef]) -> Decisions:
    verdicts = {each.pair: Verdict(each.verdict) for each in labels_among(run.project, refs)}
    locks: dict[int, list[RecordRef]] = {}
    movable: dict[int, list[RecordRef]] = {}
    for ref, approval in approvals_holding(run.project, refs).items():
        (movable if approval.mode == Mode.MOVABLE else locks).setdefault(approval.pk, []).append(
            ref
        )
    return Decisions(verdicts, [*locks.values()], [*movable.values()])


def _scores_inside(run: ClusterRun, cluster_of: Ints) -> Scored:
    """Reads the pairs in batches, since most of them lie between clusters."""
    pieces = [Scored.none()]
    file = pq.ParquetFile(run.folder / PAIRS_FILE)
    for batch in file.iter_batches(_PAIRS_A_BATCH, columns=["pair", "score"]):
        scored = Scored(Pairs(batch["pair"].to_numpy()), batch["score"].to_numpy())
        pieces.append(scored.take(np.flatnonzero(scored.pairs.share(cluster_of))))
    return Scored.concat(pieces)


def _leaders(run: ClusterRun) -> Ints | None:
    """Gives each record the first of those identical to it, if the run grouped them."""
    pair_run = run.pair_run
    if pair_run and pair_run.blocking_version.model.group_identical and pair_run.folder.exists():
        return load_leaders(pair_run)
    return None
