"""Tells what a cluster run would make of a threshold and rules, by that run's own steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from labeling.clusters.queries import decisions_of, digests_of
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_blocked, load_candidate_pairs
from mastering.engine import pipeline
from mastering.engine.backends.dataset import find_records
from mastering.engine.core.arrays import renumber
from mastering.engine.core.errors import InputError
from mastering.engine.identity.changes import Change, changes
from mastering.engine.learning.stage import score_by_model
from mastering.engine.settings import Matching, Method
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.entities.queries.changes import count_each, earlier_ids
from mastering.entities.queries.clusters import Clusters, numbered
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.queries.rules import stored_data
from mastering.entities.services.runs import required_pairs
from mastering.projects.fingerprints import DecisionDigests
from mastering.projects.services.engine import backend_of
from mastering.sources.derived import derived, save_value, value_in
from mastering.sources.prepared import stored_records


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
    project = run.project
    rules = current_outputs(project).matching.rules if rules is None else tuple(rules)
    Matching(Method.LEARNER, threshold, rules).check(required_pairs(project).schema_version.schema)
    return value_in(_preview(run, threshold, rules), ThresholdPreview)


def _inputs(run: ClusterRun) -> object:
    return required_pairs(run.project).pk, str(Freshness(run).results)


@derived("See what a run would do", _inputs)
def _preview(
    run: ClusterRun, folder: Path, threshold: float | None, rules: tuple[str, ...]
) -> None:
    project, pair_run, now = run.project, required_pairs(run.project), Clusters(run)
    matching = Matching(Method.LEARNER, threshold, rules)
    outputs = replace(current_outputs(project), matching=matching)
    trained = _trained(pair_run, pair_run.created_at, digests_of(project))
    with backend_of(project) as backend:
        records, decisions = stored_records(pair_run.records, backend), decisions_of(project)
        decisions = decisions.within(find_records(records, [*decisions.records]).values)
        pairs = load_candidate_pairs(pair_run, records, load_blocked(pair_run, records))
        learnt = score_by_model(pairs, decisions, threshold, project.seed, **trained)
        trained["model"], scores = learnt.model, learnt.scores
        data, related = stored_data(pair_run, records, outputs), related_pairs(project)
        matches = pipeline.match(records, data, outputs, decisions, related, scores)
        after = renumber(matches.clusters.first_of.whole())
        before, _ = numbered(earlier_ids(pair_run, run))
    sizes, kinds = np.bincount(after), [Change.MERGED, Change.SPLIT, Change.MOVED]
    counts = count_each(changes(before, after), [*kinds])
    figures = float(scores.threshold), len(sizes), len(now), int(sizes.max())
    save_value(folder, ThresholdPreview(*figures, counts))


@lru_cache(4)
def _trained(run: PairRun, created_at: object, decided: DecisionDigests) -> dict[str, Any]:
    """Gives a place for the model, so that it is trained once for all moves of the slider.

    The time is in the key as ids repeat in a new database.
    """
    return {}
