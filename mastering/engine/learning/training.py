"""Trains the model that scores pairs: logistic regression on labels and on the clusters' verdicts.

The clusters of the round before lend pseudo-labels that together weigh as a few real labels. They
carry the model while labels are few or all of one kind, and fade as labels arrive.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import Struct
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.learning.candidates import Candidates

_PSEUDO_LABELS = 2_000
_PSEUDO_LABELS_WEIGHT = 20
_INVERSE_PENALTY = 10
_ROUNDS = 2
_BASELINE_THRESHOLD = 0.5
_TRAINED_THRESHOLD = 0.4

Clusterer = Callable[[Floats, float], Ints]
"""Takes the pairs' scores and a threshold, and gives each record's cluster."""


class Model(Struct, frozen=True):
    """With no coefficients, the baseline's scores stand."""

    coefficients: tuple[float, ...] = ()
    intercept: float = 0
    threshold: float = _BASELINE_THRESHOLD
    format: Literal[1] = 1

    def score(self, candidates: Candidates) -> Floats:
        if not self.coefficients:
            return candidates.baseline_scores
        log_odds = candidates.features @ np.array(self.coefficients, np.float32) + self.intercept
        scores: Floats = expit(log_odds.astype(np.float64))
        return scores


@dataclass(frozen=True)
class _Examples:
    positions: Ints
    is_match: Mask
    weight: float
    """Of all of them together."""


def train(
    candidates: Candidates,
    constraints: Constraints,
    clusterer: Clusterer,
    seed: int,
    progress: Progress = unwatched,
) -> Model:
    """The candidates must include every labelled pair."""
    model = Model()
    decided = [each for each in _decided(candidates, constraints) if len(each.positions)]
    for done in range(_ROUNDS if decided else 0):
        progress("Training", done / _ROUNDS)
        together = candidates.pairs.share(clusterer(model.score(candidates), model.threshold))
        examples = [*decided, _pseudo_labels(together, seed)]
        is_match = np.concatenate([each.is_match for each in examples])
        if is_match.all() or not is_match.any():
            break
        regression = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300).fit(
            candidates.features[np.concatenate([each.positions for each in examples])].astype(
                float
            ),
            is_match,
            np.concatenate([_weights(each) for each in examples]),
        )
        coefficients, intercept = regression.coef_[0].tolist(), float(regression.intercept_[0])
        model = Model(tuple(coefficients), intercept, _TRAINED_THRESHOLD)
    return model


def _decided(candidates: Candidates, constraints: Constraints) -> list[_Examples]:
    """The labels; and the pairs in and between approved clusters, each cluster worth one label."""
    pairs, lock_of = candidates.pairs, constraints.lock_of
    labelled = constraints.labelled
    approved = np.flatnonzero((lock_of[pairs.left] >= 0) & (lock_of[pairs.right] >= 0))
    approved = np.setdiff1d(approved, pairs.find(labelled))
    return [
        _Examples(pairs.find(labelled), constraints.matches.find(labelled) >= 0, len(labelled)),
        _Examples(approved, pairs.share(lock_of)[approved], min(lock_of.max() + 1, len(approved))),
    ]


def _pseudo_labels(together: Mask, seed: int) -> _Examples:
    """Half from inside the clusters and half from between them, as far as there are enough."""
    order = np.random.default_rng(seed).permutation(len(together))
    inside, between = order[together[order]], order[~together[order]]
    positions = np.concatenate([inside[: _PSEUDO_LABELS // 2], between[: _PSEUDO_LABELS // 2]])
    return _Examples(positions, together[positions], _PSEUDO_LABELS_WEIGHT)


def _weights(examples: _Examples) -> Floats:
    return np.full(len(examples.positions), examples.weight / len(examples.positions))
