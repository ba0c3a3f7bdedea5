"""Reports on a model: what it relies on, what it doubts, and whether it has settled.

There is no accuracy here. Questions are chosen for being hard, so their answers cannot measure it.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from mastering.engine.core.arrays import Floats, Ints, Mask, distinct
from mastering.engine.core.decisions import Constraints, RefPair, Verdict
from mastering.engine.core.references import AttributeName
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.categories import lowest_scores
from mastering.engine.learning.causes import Cause
from mastering.engine.learning.model import Model
from mastering.engine.learning.regression import Examples
from mastering.engine.learning.training import decided_examples, fit_model, pseudo_labels, sample

_BINS = 20
_FOLDS = 5
_MOST_DOUBTS = 20


class Importance(Struct, frozen=True):
    attribute: AttributeName | None
    """It is None for the whole record."""
    log_odds: float
    """Tells how far it moves a typical pair's score."""
    share: float


class Doubt(Struct, frozen=True):
    pair: RefPair
    verdict: Verdict
    score: float
    """The score is from a model that was fitted without this label."""


class Change(Struct, frozen=True):
    """Tells what the labels from number `labels_before` to `labels` did to the clusters."""

    labels_before: int
    labels: int
    records: int
    """This many records' clusters gained or lost a record."""
    share: float


class ModelReport(Struct, frozen=True):
    matches: int
    distincts: int
    threshold: float
    importances: tuple[Importance, ...]
    """The greatest importance comes first."""
    histogram: tuple[int, ...]
    """Counts the pairs in each twentieth of the range of scores."""
    categories: tuple[int, ...]
    """Counts the pairs in each `Category`, by its number."""
    doubts: tuple[Doubt, ...]
    """The model would have got these labels wrong. The surest disagreement comes first."""
    changes: tuple[Change, ...]
    """The earliest change comes first."""


def counts_by_score(scores: Floats, threshold: float) -> Ints:
    """Counts the scores for the histogram, and then by category.

    The counts of all the pairs are the sum of the parts'.
    """
    edges = [*lowest_scores(threshold).values(), np.inf]
    histogram = np.histogram(scores.clip(0, 1), _BINS, (0, 1))[0]
    return np.concatenate([histogram, np.histogram(scores, edges)[0]])


def report_on(
    candidates: Candidates,
    constraints: Constraints,
    model: Model,
    cluster_of: Ints,
    counts: Ints,
    changes: Sequence[Change],
    seed: int,
) -> ModelReport:
    """Makes the report. The candidates may be a sample. `counts` are those of all the scores."""
    together = candidates.pairs.share(cluster_of)
    return ModelReport(
        matches=len(constraints.matches),
        distincts=len(constraints.distincts),
        threshold=model.threshold,
        importances=importances_among(candidates, model, together, seed),
        histogram=tuple(counts[:_BINS].tolist()),
        categories=tuple(counts[_BINS:].tolist()),
        doubts=_doubts(candidates, constraints, together, seed),
        changes=tuple(changes),
    )


def importances_among(
    candidates: Candidates, model: Model, together: Mask, seed: int
) -> tuple[Importance, ...]:
    """Measures the spread of each attribute's term, within clusters and between them."""
    positions = distinct(np.concatenate([sample(together, seed), sample(~together, seed)]))
    terms = model.terms(candidates, positions) if len(positions) else {}
    spreads = {
        name: float(np.std(terms.get(Cause.of(name), 0)))
        for name in (*candidates.index.columns, None)
    }
    total = sum(spreads.values()) or 1
    ranked = sorted(spreads, key=lambda name: -spreads[name])
    return tuple(Importance(name, spreads[name], spreads[name] / total) for name in ranked)


def _doubts(
    candidates: Candidates,
    constraints: Constraints,
    together: Mask,
    seed: int,
) -> tuple[Doubt, ...]:
    pairs, records = candidates.pairs, candidates.records
    labelled = pairs.find(constraints.labelled)
    is_match = constraints.matches.find(constraints.labelled) >= 0
    unseen, pseudo = np.empty(len(labelled)), list(pseudo_labels(candidates, together, seed))
    for fold in range(min(_FOLDS, len(labelled))):
        held_out = labelled[fold::_FOLDS]
        blind = _fitted_without(held_out, candidates, constraints, pseudo)
        unseen[fold::_FOLDS] = blind.score(candidates)[held_out]
    disagreement = np.abs(is_match - unseen)
    return tuple(
        Doubt(
            RefPair.of(records.ref(pairs.left[labelled[n]]), records.ref(pairs.right[labelled[n]])),
            Verdict.MATCH if is_match[n] else Verdict.DISTINCT,
            float(unseen[n]),
        )
        for n in np.argsort(-disagreement, kind="stable")[:_MOST_DOUBTS]
        if disagreement[n] > 0.5
    )


def _fitted_without(
    held_out: Ints,
    candidates: Candidates,
    constraints: Constraints,
    pseudo: Sequence[Examples],
) -> Model:
    """Fits the model without some labels.

    A label has shaped its records' clusters, so their pseudo-labels are left out with it.
    """
    pairs = candidates.pairs
    is_touched = np.zeros(len(candidates.records), bool)
    is_touched[pairs.left[held_out]] = is_touched[pairs.right[held_out]] = True
    decided = [
        each.where(~np.isin(each.positions, held_out))
        for each in decided_examples(candidates, constraints)
    ]
    is_near = is_touched[pairs.left] | is_touched[pairs.right]
    return fit_model(candidates, decided, [x.where(~is_near[x.positions]) for x in pseudo])
