"""Scores a refresh. It keeps the scores between unchanged records, and trains nothing."""

from typing import NamedTuple

import numpy as np

from mastering.engine.backends.dataset import in_memory
from mastering.engine.clustering.stage import Scores
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.incremental.pairs import NewPairs, has_competitors
from mastering.engine.learning.linked_pairs import score_linked_pairs
from mastering.engine.learning.model import Model


class OldClusters(NamedTuple):
    """Holds what the cluster run on the old pairs stored."""

    model: Model
    threshold: float
    scored: Scored
    cluster_of: Ints
    is_bound: Mask
    """Tells whether more than scores bore on each record."""
    is_refitted: bool = False
    """Tells whether another model gave the scores."""


def refresh_scores(
    new: NewPairs, old: OldClusters, decisions: Decisions, threshold: float | None, seed: int
) -> tuple[Scores, Mask]:
    """Scores the changed pairs, and tells which records are fresh or have such a pair."""
    delta, candidates, threshold = new.delta, new.candidates, threshold or old.model.threshold
    kept = delta.kept(old.scored.pairs)
    stale = (new.added.pairs | decisions.among(delta.new).labelled) - kept.pairs
    scored = Scored(kept.pairs, old.scored.scores[kept.places]).including(
        stale, np.zeros(len(stale))
    )
    is_affected = delta.is_fresh.copy()
    is_affected[stale.rows(kept.affected)] = True
    # A refitted model would judge the old pairs near a change afresh, and so move their ids.
    if has_competitors(candidates) and not old.is_refitted:
        stale |= Pairs(candidates.pairs.keys[candidates.pairs.touch(is_affected)])
        is_affected[stale.rows()] = True
    if len(stale):
        near = candidates.around(stale)
        scored.scores[scored.pairs.find(stale)] = old.model.score(near)[near.pairs.find(stale)]
    is_affected |= threshold != old.threshold
    linked = score_linked_pairs(candidates, old.model, scored, threshold, seed, is_affected)
    is_affected[linked.pairs.rows()] = True

    # A new record is affected, so it does not matter what its old row of -1 picks.
    may_move = is_affected | old.is_bound[delta.old_row_of]
    records = in_memory(delta.new)
    scores = Scores(
        records.backend.distribute([scored.including(*linked)]),
        threshold,
        leader_of=new.blocked.leader_of,
        old_cluster_of=records.divided(np.where(may_move, -1, old.cluster_of[delta.old_row_of])),
    )
    return scores, is_affected
