"""Scores the pairs of records that only other records connect, for clustering to weigh."""

import numpy as np

from mastering.engine.clustering.closure import unscored_within
from mastering.engine.core.arrays import Mask
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.model import Model


def score_linked_pairs(
    candidates: Candidates,
    model: Model,
    known: Scored,
    threshold: float,
    seed: int,
    is_touched: Mask | None = None,
) -> Scored:
    """Gives only the new pairs: of all components, or of those that have a touched record."""
    records, (pairs, scores) = candidates.records, known
    group_of = Pairs(pairs.keys[scores > threshold]).components(len(records))
    if is_touched is not None:
        group_of[~np.isin(group_of, group_of[is_touched])] = -1
    if records.leader_of is not None:
        group_of[records.leader_of != np.arange(len(records))] = -1
    unscored = unscored_within(group_of, pairs, seed)
    unscored = Pairs(unscored.keys[records.may_pair(unscored.left, unscored.right)])
    if not len(unscored):
        return Scored.none()
    if records.one_per_cluster.any():
        # Only the competitors within its group count, so that a group scores the same on its own.
        is_competitor = pairs.share(group_of) & np.isin(
            group_of[pairs.left], group_of[unscored.left]
        )
        near = candidates.only(Pairs(pairs.keys[is_competitor]) | unscored)
    else:
        near = candidates.only(unscored)
    return Scored(unscored, model.score(near)[near.pairs.find(unscored)])
