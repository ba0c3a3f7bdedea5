"""Makes the report on a trained model. Its details come from the pairs that it was trained on."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from mastering.engine.backends.dataset import Dataset
from mastering.engine.clustering.cluster import cluster
from mastering.engine.clustering.stage import Scores, cluster_records
from mastering.engine.core.arrays import Ints, distinct
from mastering.engine.core.decisions import Constraints, Decisions, Verdict
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.model import Model
from mastering.engine.learning.report import (
    Change,
    Importance,
    ModelReport,
    counts_by_score,
    importances_among,
    report_on,
)
from mastering.engine.learning.stage import Learnt

_LABELS_A_STEP = 10
_MOST_STEPS_BACK = 5
_PAIRS_FOR_LOOKING_BACK = 2_000_000


def model_report(
    learnt: Learnt, decisions: Decisions, seed: int, progress: Progress = unwatched
) -> ModelReport:
    """Reports on a run's model.

    The decisions must be those that it learnt from, with the verdicts in the order given.
    """
    model, threshold = learnt.model, learnt.scores.threshold
    changes = _changes(learnt, decisions, seed, progress)
    by_partition = learnt.scores.scored.map(lambda own: counts_by_score(own.scores, threshold))
    counts = np.sum(by_partition.collect(), axis=0)

    def report(few: Candidates) -> ModelReport:
        constraints = decisions.within(few.records).among(few.records)
        cluster_of = _clustered(few, constraints, model)
        in_use = structs.replace(model, threshold=threshold)
        return report_on(few, constraints, in_use, cluster_of, counts, changes, seed)

    return learnt.pairs.training_set(decisions, seed).map(report).only()


def importances_of(learnt: Learnt, decisions: Decisions, seed: int) -> tuple[Importance, ...]:
    """Gives only the part of `model_report` that says how much each attribute counts."""
    model = learnt.model

    def importances(few: Candidates) -> tuple[Importance, ...]:
        cluster_of = _clustered(few, decisions.within(few.records).among(few.records), model)
        return importances_among(few, model, few.pairs.share(cluster_of), seed)

    return learnt.pairs.training_set(decisions, seed).map(importances).only()


def _clustered(few: Candidates, constraints: Constraints, model: Model) -> Ints:
    return cluster(
        few.records, few.pairs, model.score(few), constraints, model.threshold
    ).cluster_of


def records_changed(before: Dataset[Ints], after: Dataset[Ints]) -> int:
    """Counts those whose cluster gained or lost a record. Both name a cluster by its first row."""
    both = before.partitions.join(after.partitions, lambda *firsts: np.stack(firsts))
    moved = both.map(lambda own: distinct(own[:, own[0] != own[1]].ravel()))
    names = np.concatenate(moved.collect())
    return after.partitions.total(lambda own: int(np.isin(own, names).sum()))


def _changes(learnt: Learnt, decisions: Decisions, seed: int, progress: Progress) -> list[Change]:
    """Trains again without the last ten labels, twenty and so on; fewer times for more pairs."""
    pairs, scored = learnt.pairs, learnt.scores.scored
    labels = [each for each in decisions.verdicts.items() if each[1] != Verdict.UNSURE]
    affordable = max(1, _PAIRS_FOR_LOOKING_BACK // max(scored.total(lambda x: len(x.pairs)), 1))
    ends = range(len(labels), 0, -_LABELS_A_STEP)[: min(_MOST_STEPS_BACK, affordable)]
    if not ends:
        return []
    scores = Scores(scored, learnt.model.threshold, leader_of=pairs.leader_of)
    changes, after = [], cluster_records(pairs.records, scores, decisions).first_of
    for done, end in enumerate(ends):
        progress("Checking the model", done / len(ends))
        start = max(0, end - _LABELS_A_STEP)
        earlier = replace(decisions, verdicts=dict(labels[:start]))
        scores = replace(scores, scored=pairs.score(pairs.train(earlier, seed)))
        before = cluster_records(pairs.records, scores, earlier).first_of
        changed = records_changed(before, after)
        changes.append(Change(start, end, changed, changed / len(before)))
        after = before
    return changes[::-1]
