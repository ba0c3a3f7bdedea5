"""The logistic regression that corrects the unsupervised model's log-odds, kept as plain data."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.special import expit

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.learning.causes import START, Term
from mastering.engine.learning.features import Features

_PENALTY = 0.1
# scikit-learn shrinks every coefficient toward 0. A column this much larger escapes that.
_UNSHRUNK = 10
_NOISE_ROUNDS = 3
_SUREST = 8


class Examples(NamedTuple):
    positions: Ints
    targets: Floats
    """Each pair's chance of being a match: 1 or 0 for a label."""
    weight: float
    """Of each, in labels."""
    noise: float = 0
    """The share of them that may be plain mistakes."""

    def where(self, kept: Mask) -> "Examples":
        return self._replace(positions=self.positions[kept], targets=self.targets[kept])


class Regression(Struct, frozen=True):
    trust: float
    """The coefficient of the unsupervised log-odds."""
    coefficients: tuple[float, ...]
    intercept: float

    def correction(self, features: Features) -> Floats:
        # A matrix product would round a pair's sum differently among more or fewer pairs.
        products = np.zeros(len(features.matrix), np.float32)
        for column, coefficient in zip(features.matrix.T, self.coefficients, strict=True):
            products += column * np.float32(coefficient)
        return products.astype(np.float64) + self.intercept

    def terms(self, features: Features, positions: Ints) -> Iterator[Term]:
        yield START, np.full(len(positions), self.intercept)
        products = features[positions] * self.coefficients
        yield from zip(features.causes, products.T, strict=True)


def fit_regression(
    examples: Sequence[Examples], log_odds: Floats, features: Features
) -> Regression:
    """On the pairs' unsupervised log-odds and their features.

    An example that may be a mistake counts by its chance of being right: first by those log-odds,
    and then by each round's fit. So one that stands alone fades, and several that agree are heard.
    """
    # It takes most of a second to import, which a run with no labels can save.
    from sklearn.linear_model import LogisticRegression

    counts = [len(each.positions) for each in examples]
    positions = np.concatenate([each.positions for each in examples])
    targets = np.concatenate([each.targets for each in examples])
    given, noise = np.repeat([(x.weight, x.noise) for x in examples], counts, axis=0).T
    belief = log_odds[positions].astype(float)
    rows = np.column_stack([_UNSHRUNK * belief, features[positions]])
    regression = LogisticRegression(C=1 / _PENALTY, solver="newton-cholesky", tol=1e-6)
    for _ in range(_NOISE_ROUNDS if noise.any() else 1):
        right = (1 - noise) * expit(
            np.where(targets > 0.5, belief, -belief).clip(-_SUREST, _SUREST)
        )
        weights = given * right / (right + noise * (1 - right / (1 - noise)))
        # A soft target is a match and a non-match, each with a share of the weight.
        shares = np.concatenate([weights * targets, weights * (1 - targets)])
        regression.fit(np.vstack([rows, rows]), np.repeat([1, 0], len(rows)), shares)
        belief = regression.decision_function(rows)
    trust, *coefficients = regression.coef_[0].tolist()
    return Regression(_UNSHRUNK * trust, tuple(coefficients), float(regression.intercept_[0]))
