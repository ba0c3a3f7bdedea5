"""Keeps the scores between unchanged records, scores the other pairs, and clusters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mastering.engine.clustering.cluster import Clustering
from mastering.engine.clustering.related import Related
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.learning.linked_pairs import score_linked_pairs
from mastering.engine.learning.model import Model
from mastering.engine.refreshing.pairs import NewPairs, has_competitors
from mastering.engine.refreshing.reclustering import are_bound, in_groups_with, recluster_some
from mastering.engine.refreshing.scanning import places_inside, places_touching
from mastering.engine.rules.data import Data
from mastering.engine.rules.equality import links_by_rule
from mastering.engine.settings import Outputs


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
    scored: Scored
    rule_links: list[Pairs]
    clustering: Clustering
    threshold: float
    is_bound: Mask
    is_touched: Mask
    """Whether each record is fresh, or one of its pairs has come, gone or been judged again."""


def match_again(
    data: Data,
    new: NewPairs,
    old: OldMatches,
    outputs: Outputs,
    decisions: Decisions,
    relationships: Sequence[RefPair],
    seed: int,
    progress: Progress = unwatched,
) -> Rematched:
    """Scores and clusters the affected components, by a model that is not trained again."""
    records, threshold = data.prepared, outputs.matching.threshold or old.model.threshold
    progress("Scoring the changed pairs", 0)
    scored, is_touched = _scored(new, old, decisions.among(records).labelled)
    is_touched |= threshold != old.threshold
    links = [each.only() for each in links_by_rule(data.in_memory(), outputs.matching.rules)]
    is_bound = are_bound(records, links, decisions, outputs)
    # A new record is touched, so it does not matter what its -1 picks.
    before, was_bound = old.cluster_of[new.carried.old_row_of], old.is_bound[new.carried.old_row_of]

    progress("Scoring the pairs between linked records", 0.4)
    is_open = in_groups_with(is_touched | was_bound | is_bound, *scored, threshold)
    inside = scored.take(places_inside(is_open, scored.pairs))
    added = score_linked_pairs(new.candidates, old.model, inside, threshold, seed, is_touched)
    is_touched[added.pairs.rows()] = True

    progress("Clustering", 0.6)
    related = None
    if outputs.merge_list.keep_apart:  # then every record is open
        related = Related.among(data.originals, outputs.merge_list.household, relationships)
    clustering = recluster_some(
        np.flatnonzero(is_open),
        before,
        records,
        inside.including(*added),
        links,
        decisions,
        threshold,
        related,
    )
    return Rematched(scored.including(*added), links, clustering, threshold, is_bound, is_touched)


def _scored(new: NewPairs, old: OldMatches, labelled: Pairs) -> tuple[Scored, Mask]:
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
    return Scored(pairs, scores), is_touched
