"""Tells what a cluster run would make of a threshold and rules, by that run's own steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from labeling.clusters.queries import decisions_of, digests_of
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_candidates
from mastering.engine import pipeline
from mastering.engine.core.arrays import renumber
from mastering.engine.core.errors import InputError
from mastering.engine.identity.changes import Change, changes
from mastering.engine.identity.claims import ids_for
from mastering.engine.learning.model import Model
from mastering.engine.learning.stage import CandidatePairs, score_by_model
from mastering.engine.settings import Matching, Method
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.entities.queries.changes import count_each
from mastering.entities.queries.clusters import Clusters, numbered
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.rules import data_for_a_job
from mastering.entities.services.runs import required_pairs
from mastering.projects.fingerprints import DecisionDigests


@dataclass(frozen=True)
class ThresholdPreview:
    threshold: float
    clusters: int
    clusters_now: int
    largest: int
    changes: dict[str, int]


def preview_threshold(
    run: ClusterRun, threshold: float | None, rules: Sequence[str] | None = None
) -> ThresholdPreview:
    """Previews a run. None stands for the model's own threshold, and for the saved rules."""
    if run.pair_run is None:
        raise InputError("Rules alone made these groups, so a threshold has no effect.")
    project, saved = run.project, current_outputs(run.project)
    rules = saved.matching.rules if rules is None else tuple(rules)
    matching, pair_run = Matching(Method.LEARNER, threshold, rules), required_pairs(project)
    matching.check(pair_run.schema_version.schema)
    model = _trained(pair_run, pair_run.created_at, digests_of(project))
    pairs = CandidatePairs.of(load_candidates(pair_run))
    data = data_for_a_job(pair_run, pairs.records.whole())
    decisions = decisions_of(project).within(data.prepared)
    scores = score_by_model(pairs, decisions, threshold, project.seed, model=model).scores
    outputs, related = replace(saved, matching=matching), related_pairs(project)
    matches = pipeline.match(pairs.records, data.in_memory(), outputs, decisions, related, scores)
    after = renumber(matches.clusters.first_of.whole())

    now = Clusters(run)
    before, _ = numbered(ids_for(data.prepared, now.table()))
    sizes, kinds = np.bincount(after), [Change.MERGED, Change.SPLIT, Change.MOVED]
    counts = count_each(changes(before, after), [*kinds])
    return ThresholdPreview(scores.threshold, len(sizes), len(now), int(sizes.max()), counts)


@lru_cache(4)
def _trained(run: PairRun, created_at: object, decided: DecisionDigests) -> Model:
    """Trains once for all moves of the slider.

    The time is in the key as ids repeat in a new database.
    """
    candidates = load_candidates(run)
    decisions = decisions_of(run.project).within(candidates.records)
    return (
        CandidatePairs.of(candidates)
        .including_labelled(decisions)
        .train(decisions, run.project.seed)
    )
