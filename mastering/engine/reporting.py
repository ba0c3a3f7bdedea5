"""Makes the report on a trained model. On large data its details come from the training sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from mastering.engine import pipeline
from mastering.engine.clustering.cluster import cluster
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Decisions, Verdict
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.learning.report import (
    Change,
    ModelReport,
    change_between,
    counts_by_score,
    report_on,
)
from mastering.engine.learning.sampling import Sample

_LABELS_A_STEP = 10
_MOST_STEPS_BACK = 5
_PAIRS_FOR_LOOKING_BACK = 2_000_000


class StepBack(NamedTuple):
    decisions: Decisions
    """As they were before the labels from number `labels_before` to `labels`."""
    labels_before: int
    labels: int


def model_report(
    candidates: Candidates,
    decisions: Decisions,
    resolution: pipeline.Resolution,
    threshold: float,
    seed: int,
    progress: Progress = unwatched,
) -> ModelReport:
    """On what `resolve` made of the same arguments. The verdicts must be in the order given."""
    constraints = decisions.among(candidates.records)
    taught = candidates.including(constraints.labelled)
    changes, after = [], resolution
    for earlier, *labels in steps_back(decisions, len(taught.pairs), progress):
        before = pipeline.resolve(taught, earlier, seed)
        clusters = before.clustering.cluster_of, after.clustering.cluster_of
        changes.append(change_between(*clusters, *labels))
        after = before
    sample = pipeline.sample_for(taught.index, taught.similarities, seed, constraints.teaching_rows)
    counts = counts_by_score(resolution.scores, threshold)
    model = resolution.model
    return report_from(
        sample, taught.unsupervised, decisions, model, threshold, counts, changes, seed
    )


def steps_back(decisions: Decisions, pairs: int, progress: Progress) -> Iterator[StepBack]:
    """Without the last ten labels, twenty and so on; fewer times for more pairs."""
    labels = [each for each in decisions.verdicts.items() if each[1] != Verdict.UNSURE]
    affordable = max(1, _PAIRS_FOR_LOOKING_BACK // max(pairs, 1))
    ends = range(len(labels), 0, -_LABELS_A_STEP)[: min(_MOST_STEPS_BACK, affordable)]
    for done, end in enumerate(ends):
        progress("Checking the model", done / len(ends))
        start = max(0, end - _LABELS_A_STEP)
        yield StepBack(replace(decisions, verdicts=dict(labels[:start])), start, end)


def report_from(
    sample: Sample,
    unsupervised: UnsupervisedModel,
    decisions: Decisions,
    model: Model,
    threshold: float,
    counts: Ints,
    changes: Sequence[Change],
    seed: int,
) -> ModelReport:
    """The changes come in the order of `steps_back`."""
    few = Candidates(sample.index, sample.similarities, unsupervised)
    constraints, scores = decisions.within(few.records).among(few.records), model.score(few)
    cluster_of = cluster(few.records, few.pairs, scores, constraints, model.threshold).cluster_of
    model = structs.replace(model, threshold=threshold)
    return report_on(few, constraints, model, cluster_of, counts, changes[::-1], seed)
