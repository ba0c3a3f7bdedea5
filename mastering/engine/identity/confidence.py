"""Tells how surely each record belongs in its cluster, and whether a person approved that.

A record's confidence depends only on its own cluster's pairs and on the pairs in doubt. So any
records that hold its cluster whole give the same answer as all the records do.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.clustering.review import SCORE_DECIMALS, Review
from mastering.engine.core.arrays import Floats, Ints, Mask, distinct
from mastering.engine.core.decisions import Constraints, Decisions
from mastering.engine.core.keys import Entries
from mastering.engine.core.odds import expit, logit
from mastering.engine.core.own_columns import CERTAINTY
from mastering.engine.core.pairs import Pairs, Scored, directed_keys, pair_keys, split_keys
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask
from mastering.engine.identity.fingerprints import fingerprints
from mastering.engine.kernels.integers import numbered

_LEAST_DOUBT = 1e-6
"""A score of 0 or 1 has infinite log-odds, and would drown the others."""


def certainty_table(
    records: Records, scored: Scored, cluster_of: Ints, decisions: Decisions, in_doubt: Review
) -> pa.Table:
    """Gives each record its cluster's size, its confidence, and whether the cluster is approved.

    A record that is alone is as doubtful as its likeliest pair in doubt is likely.
    """
    sizes = np.bincount(cluster_of)[cluster_of]
    constraints = decisions.within(records).among(records)
    pull = np.zeros(len(records))
    for rows in split_keys(in_doubt.keys):
        np.maximum.at(pull, rows, in_doubt.scores)
    belongs = confidence_inside(scored, cluster_of, constraints, records.leader_of)
    is_approved = _are_approved(records, cluster_of, decisions)
    confidence = np.where(sizes > 1, belongs, (1 - pull).round(SCORE_DECIMALS))
    return pa.table([sizes, np.where(is_approved, 1, confidence), is_approved], schema=CERTAINTY)


def confidence_inside(
    scored: Scored, cluster_of: Ints, constraints: Constraints, leader_of: Ints | None = None
) -> Floats:
    """Averages, as log-odds, each record's scores with the others of its cluster.

    Records that are surely the same count as one, which has the best of their scores. A record
    with no score left to doubt, or that an approval holds in place, gets 1.
    """
    unit_of = _surely_the_same(cluster_of, constraints, leader_of)
    pairs, scores = scored.take(np.flatnonzero(scored.pairs.share(cluster_of)))
    is_between = ~pairs.share(unit_of)
    between = pair_keys(unit_of[pairs.left], unit_of[pairs.right])[is_between]
    keys = distinct(between)
    key_of, best = np.searchsorted(keys, between), np.zeros(len(keys))
    np.maximum.at(best, key_of, scores[is_between].astype(float))
    ends = np.concatenate(split_keys(keys))
    log_odds = np.tile(logit(best.clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT)), 2)
    totals, counts = (np.bincount(ends, each, len(unit_of))[unit_of] for each in (log_odds, None))
    is_sure = (counts == 0) | (constraints.binding_lock_of >= 0)
    return np.where(is_sure, 1, expit(totals / counts.clip(min=1))).round(SCORE_DECIMALS)


def by_weakest_record(certainty: pa.Table, cluster_of: Ints) -> pa.Table:
    """Turns a row for each record into one for each cluster: that of its least confident record."""
    confidence = certainty["confidence"].to_numpy()
    least = np.full(cluster_of.max(initial=-1) + 1, np.inf)
    np.minimum.at(least, cluster_of, confidence)
    rows = np.flatnonzero(confidence == least[cluster_of])
    rows = rows[numbered(cluster_of[rows])[1]]
    return certainty.take(split_keys(distinct(directed_keys(cluster_of[rows], rows)))[1])


def _surely_the_same(cluster_of: Ints, constraints: Constraints, leader_of: Ints | None) -> Ints:
    """Numbers the parts of clusters that are identical records, or that a person put together."""
    sure = constraints.put_together
    if leader_of is not None:
        sure |= Entries(np.arange(len(leader_of)), leader_of).chains()
    return Pairs(sure.keys[sure.share(cluster_of)]).components(len(cluster_of))


def _are_approved(records: Records, cluster_of: Ints, decisions: Decisions) -> Mask:
    """Tells for each record whether its cluster has just the records of some approval."""
    approvals = [each for each in (*decisions.locks, *decisions.movable) if each]
    if not approvals:
        return np.zeros(len(records), bool)
    sources, ids = map(pa.array, zip(*(ref for each in approvals for ref in each), strict=True))
    approval_of = np.repeat(np.arange(len(approvals)), [len(each) for each in approvals])
    own = fingerprints(records.sources, records.ids, cluster_of)
    return as_mask(pc.is_in(own, fingerprints(sources, ids, approval_of)))[cluster_of]
