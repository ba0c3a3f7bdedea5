"""Fits the logistic regression that corrects the unsupervised log-odds, as plain data."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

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
    is_match: Mask
    weight: float
    """Each example counts as this many labels."""
    noise: float = 0
    """This share of the examples may be plain mistakes."""

    def where(self, kept: Mask) -> "Examples":
        return self._replace(positions=self.positions[kept], is_match=self.is_match[kept])


class Regression(Struct, frozen=True):
    trust: float
    """This is the coefficient of the unsupervised log-odds."""
    coefficients: tuple[float, ...]
    intercept: float

    def shrunk(self, share: float) -> "Regression":
        """Shrinks it toward the unsupervised model, which a share of 0 gives back."""
        coefficients = tuple(share * each for each in self.coefficients)
        return Regression(1 + share * (self.trust - 1), coefficients, share * self.intercept)

    def after(self, earlier: "Regression | None") -> "Regression":
        """Gives the one regression that does what this one does to the log-odds of another."""
        if earlier is None:
            return self
        pairs = zip(self.coefficients, earlier.coefficients, strict=True)
        coefficients = tuple(own + self.trust * theirs for own, theirs in pairs)
        intercept = self.intercept + self.trust * earlier.intercept
        return Regression(self.trust * earlier.trust, coefficients, intercept)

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
) -> Regression | None:
    """Fits on the pairs' unsupervised log-odds and their features.

    It needs examples of both verdicts.

    An example that may be a mistake counts by its chance of being right: first by those log-odds,
    and then by each round's fit. So one that stands alone fades, and several that agree count.
    """
    positions = np.concatenate([each.positions for each in examples])
    is_match = np.concatenate([each.is_match for each in examples])
    if is_match.all() or not is_match.any():
        return None
    # It takes most of a second to import, which a run with no labels can save.
    from sklearn.linear_model import LogisticRegression

    counts = [len(each.positions) for each in examples]
    weights, noise = np.repeat([(x.weight, x.noise) for x in examples], counts, axis=0).T
    rows = np.column_stack([_UNSHRUNK * log_odds[positions], features[positions]]).astype(float)
    belief = log_odds[positions]
    # The penalty goes into the weights, since its own parameter differs by scikit-learn version.
    weights = weights / _PENALTY
    regression = LogisticRegression(solver="newton-cholesky", tol=1e-6)
    for _ in range(_NOISE_ROUNDS if noise.any() else 1):
        against = np.where(is_match, -belief, belief).clip(-_SUREST, _SUREST)
        odds_of_a_mistake = noise / (1 - noise) * np.exp(against)
        regression.fit(rows, is_match, weights / (1 + odds_of_a_mistake))
        belief = regression.decision_function(rows)
    trust, *coefficients = regression.coef_[0].tolist()
    return Regression(_UNSHRUNK * trust, tuple(coefficients), float(regression.intercept_[0]))
