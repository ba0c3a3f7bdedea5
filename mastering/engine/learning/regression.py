"""Logistic regression on the pairs' features, kept as plain data."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from sklearn.linear_model import LogisticRegression

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.learning.causes import START, Term
from mastering.engine.learning.features import Features

_INVERSE_PENALTY = 10
_SAMPLED_PAIRS = 1_000


class Examples(NamedTuple):
    """Pairs of one verdict."""

    positions: Ints
    is_match: bool
    weight: float
    """Of all of them together, in labels."""


class Regression(Struct, frozen=True):
    coefficients: tuple[float, ...]
    intercept: float

    def log_odds(self, features: Features) -> Floats:
        products = features.matrix @ np.array(self.coefficients, np.float32)
        return products.astype(np.float64) + self.intercept

    def terms(self, features: Features, positions: Ints) -> Iterator[Term]:
        yield START, np.full(len(positions), self.intercept)
        products = features[positions] * self.coefficients
        yield from zip(features.causes, products.T, strict=True)


def sample(chances: Floats | Mask, seed: int) -> Ints:
    """Positions of pairs, drawn at even steps along their chances; a likely pair may repeat."""
    reach = np.cumsum(chances, dtype=float)
    if not len(reach) or not reach[-1]:
        return np.empty(0, int)
    steps = np.arange(_SAMPLED_PAIRS) + np.random.default_rng(seed).random()
    drawn: Ints = np.searchsorted(reach, steps * reach[-1] / _SAMPLED_PAIRS)
    return drawn


def fit_regression(examples: Sequence[Examples], *features: Features | Floats) -> Regression | None:
    """On the columns of all the features. None unless there are examples of both verdicts."""
    examples = [each for each in examples if len(each.positions)]
    if len({each.is_match for each in examples}) < 2:
        return None
    counts = [len(each.positions) for each in examples]
    positions = np.concatenate([each.positions for each in examples])
    fitted = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky").fit(
        np.column_stack([each[positions] for each in features]).astype(float),
        np.repeat([each.is_match for each in examples], counts),
        np.repeat([each.weight / len(each.positions) for each in examples], counts),
    )
    return Regression(tuple(fitted.coef_[0].tolist()), float(fitted.intercept_[0]))
