"""Keeps the scores between unchanged records, scores the other pairs, and clusters."""

from typing import NamedTuple

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.learning.model import Model
from mastering.engine.matching import Data, Matches, links_by_rule, with_linked_pairs
from mastering.engine.refreshing.pairs import NewPairs, has_rivals
from mastering.engine.refreshing.reclustering import recluster_around
from mastering.engine.settings import Matching


class OldMatches(NamedTuple):
    """Of a run on the old pairs."""

    model: Model
    threshold: float
    pairs: Pairs
    scores: Floats
    cluster_of: Ints
    is_bound: Mask
    """As `are_bound` had it."""


class Rematched(NamedTuple):
    matches: Matches
    is_touched: Mask
    """Whether each record is fresh, or one of its pairs has come, gone or been judged again."""


def match_again(
    data: Data,
    new: NewPairs,
    old: OldMatches,
    settings: Matching,
    decisions: Decisions,
    seed: int,
    progress: Progress = unwatched,
) -> Rematched:
    """Through a model that is not trained again."""
    candidates, model = new.candidates, old.model
    records, threshold = candidates.records, settings.threshold or model.threshold
    progress("Scoring the changed pairs", 0)
    kept = new.carried.pairs(old.pairs)
    unscored = (new.fresh.pairs | decisions.among(records).labelled) - kept.pairs
    places = np.searchsorted(kept.pairs.keys, unscored.keys)
    pairs = Pairs(np.insert(kept.pairs.keys, places, unscored.keys))
    scores = np.insert(old.scores[kept.places], places, 0)
    is_touched = new.carried.is_fresh | (threshold != old.threshold)
    is_touched[unscored.rows(kept.bereaved)] = True
    stale = unscored
    if has_rivals(candidates):
        touching = is_touched[candidates.pairs.left] | is_touched[candidates.pairs.right]
        stale |= Pairs(candidates.pairs.keys[touching])
    if len(stale):
        near = candidates.around(stale)
        scores[pairs.find(stale)] = model.score(near)[near.pairs.find(stale)]
        is_touched[stale.rows()] = True

    progress("Scoring the pairs between linked records", 0.4)
    linked, scores = with_linked_pairs(
        candidates, model, pairs, scores, threshold, seed, is_touched
    )
    is_touched[(linked - pairs).rows()] = True
    progress("Clustering", 0.6)
    links = links_by_rule(data, settings.rules)
    # A new record is touched, so it does not matter what its -1 picks.
    before, was_bound = old.cluster_of[new.carried.old_row_of], old.is_bound[new.carried.old_row_of]
    clustering = recluster_around(
        is_touched | was_bound, before, records, (linked, scores), links, decisions, threshold
    )
    return Rematched(Matches(linked, scores, links, clustering, threshold), is_touched)
