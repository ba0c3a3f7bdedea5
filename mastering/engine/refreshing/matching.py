"""Keeps the scores between unchanged records, scores the other pairs, and clusters."""

from typing import NamedTuple

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.learning.model import Model
from mastering.engine.matching import Data, Matches, links_by_rule, with_linked_pairs
from mastering.engine.refreshing.pairs import NewPairs, has_competitors
from mastering.engine.refreshing.reclustering import are_bound, in_groups_with, recluster_some
from mastering.engine.refreshing.scanning import places_inside, places_touching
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
    is_refitted: bool = False
    """Whether another model gave the scores."""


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
    records, threshold = new.candidates.records, settings.threshold or old.model.threshold
    progress("Scoring the changed pairs", 0)
    pairs, scores, is_touched = _scored(new, old, decisions.among(records).labelled)
    is_touched |= threshold != old.threshold
    links = links_by_rule(data, settings.rules)
    # A new record is touched, so it does not matter what its -1 picks.
    before = old.cluster_of[new.carried.old_row_of]
    is_bound = old.is_bound[new.carried.old_row_of] | are_bound(records, links, decisions)

    progress("Scoring the pairs between linked records", 0.4)
    is_open = in_groups_with(is_touched | is_bound, pairs, scores, threshold)
    places = places_inside(is_open, pairs)
    inside = Pairs(pairs.keys[places])
    linked, linked_scores = with_linked_pairs(
        new.candidates, old.model, inside, scores[places], threshold, seed, is_touched
    )
    added = linked - inside
    is_touched[added.rows()] = True
    pairs, scores = Scored(pairs, scores).including(added, linked_scores[linked.find(added)])

    progress("Clustering", 0.6)
    rows, scored = np.flatnonzero(is_open), (linked, linked_scores)
    clustering = recluster_some(rows, before, records, scored, links, decisions, threshold)
    return Rematched(Matches(pairs, scores, links, clustering, threshold), is_touched)


def _scored(new: NewPairs, old: OldMatches, labelled: Pairs) -> tuple[Pairs, Floats, Mask]:
    """All the pairs and their scores, and which records are touched."""
    candidates, kept = new.candidates, new.carried.pairs(old.pairs)
    stale = (new.fresh.pairs | labelled) - kept.pairs
    pairs, scores = Scored(kept.pairs, old.scores[kept.is_kept]).including(
        stale, np.zeros(len(stale))
    )
    is_touched = new.carried.is_fresh.copy()
    is_touched[stale.rows(kept.bereaved)] = True
    # A refitted model would judge the old pairs near a change afresh, and so move their ids.
    if has_competitors(candidates) and not old.is_refitted:
        stale |= Pairs(candidates.pairs.keys[places_touching(is_touched, candidates.pairs)])
        is_touched[stale.rows()] = True
    if len(stale):
        near = candidates.around(stale)
        scores[pairs.find(stale)] = old.model.score(near)[near.pairs.find(stale)]
    return pairs, scores, is_touched
