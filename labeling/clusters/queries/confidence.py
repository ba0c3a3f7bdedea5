"""Tells how sure a few clusters are. It follows edits, labels and approvals at once."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from labeling.clusters.models import Mode
from labeling.clusters.queries import approvals_holding, labels_among
from mastering.engine.core.arrays import first_positions
from mastering.engine.core.decisions import Decisions, Verdict
from mastering.engine.core.pairs import Scored
from mastering.engine.core.records import RecordRef
from mastering.engine.core.values import codes_of
from mastering.engine.identity.confidence import confidence_inside
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.scores import pairs_touching
from mastering.entities.queries.standing import leaders_in


def confidence_in(clusters: Clusters, entity_ids: Collection[str]) -> dict[RecordRef, float]:
    """Gives the confidence of each record of a few clusters, without reading all the others.

    A record that is alone is left out, since its confidence comes from the pairs to review.
    """
    run, members = clusters.run, clusters.rows_of(entity_ids)
    if not members:
        return {}
    rows, cluster_of = np.array([*members], int), codes_of(pa.array(members.values(), pa.string()))
    records, leaders = run.records.names(rows), leaders_in(run)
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
