"""Logistic regression on the pairs' features, kept as plain data."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.optimize import minimize
from scipy.special import expit

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.learning.causes import START, Term
from mastering.engine.learning.features import Features

_PENALTY = 0.1
_INTERCEPT_PENALTY = 1e-4
_SAMPLED_PAIRS = 1_000
_ROUNDS_OF_DOUBT = 4


class Examples(NamedTuple):
    """Pairs of one verdict."""

    positions: Ints
    is_match: bool
    weight: float
    """Of all of them together, in labels."""
    slips: float = 0
    """The share of them that may be plain mistakes."""


class Regression(Struct, frozen=True):
    coefficients: tuple[float, ...]
    intercept: float

    def log_odds(self, features: Features) -> Floats:
        # A matrix product would round a pair's sum differently among more or fewer pairs.
        products = np.zeros(len(features.matrix), np.float32)
        for column, coefficient in zip(features.matrix.T, self.coefficients, strict=True):
            products += column * np.float32(coefficient)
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


def fit_regression(
    examples: Sequence[Examples],
    *features: Features | Floats,
    offsets: Floats | None = None,
    prior: Floats | None = None,
) -> Regression | None:
    """On the columns of all the features. None unless there are examples of both verdicts.

    `offsets` are log-odds that are known already, which scikit-learn has no way to take. An example
    that may be a slip counts by its chance of being right: first by the `prior` log-odds, and then
    by each round's fit. So one that stands alone fades, and several that agree are heard.
    """
    examples = [each for each in examples if len(each.positions)]
    if len({each.is_match for each in examples}) < 2:
        return None
    counts = [len(each.positions) for each in examples]
    positions = np.concatenate([each.positions for each in examples])
    rows = np.column_stack([*(each[positions] for each in features), np.ones(len(positions))])
    is_match = np.repeat([each.is_match for each in examples], counts)
    given = np.repeat([each.weight / len(each.positions) for each in examples], counts)
    slips, weights = np.repeat([each.slips for each in examples], counts), given.copy()
    known = 0 if offsets is None else offsets[positions]
    penalties = np.append(np.full(rows.shape[1] - 1, _PENALTY), _INTERCEPT_PENALTY)

    def loss_and_slope(guess: Floats) -> tuple[float, Floats]:
        log_odds = rows @ guess + known
        loss = weights @ (np.logaddexp(0, log_odds) - is_match * log_odds)
        slope = (weights * (expit(log_odds) - is_match)) @ rows
        return loss + penalties @ guess**2 / 2, slope + penalties * guess

    def curvature(guess: Floats) -> Floats:
        scores = expit(rows @ guess + known)
        scaled = rows * np.sqrt(weights * scores * (1 - scores))[:, None]
        second: Floats = scaled.T @ scaled + np.diag(penalties)
        return second

    best = np.zeros(rows.shape[1])
    belief = known + (0 if prior is None else prior[positions])
    for _ in range(_ROUNDS_OF_DOUBT if slips.any() else 1):
        odds_of_a_slip = (
            slips / (1 - slips) * np.exp(np.where(is_match, -belief, belief).clip(max=50))
        )
        weights[:] = given / (1 + odds_of_a_slip)
        best = minimize(loss_and_slope, best, jac=True, hess=curvature, method="trust-exact").x
        belief = known + rows @ best
    return Regression(tuple(best[:-1].tolist()), float(best[-1]))
