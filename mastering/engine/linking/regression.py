"""Fits the weights of the names' features to rows whose outcome is known."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from mastering.engine.core.arrays import Floats, Ints, Mask


class Examples(NamedTuple):
    features: Floats
    """For each row and candidate."""
    offsets: Floats
    """What all else adds to the log-odds of a match and of a sibling."""
    chosen: Ints
    """For each row, the place of its match among its candidates, or -1."""


def outcomes(chosen: Ints, candidates: int) -> Mask:
    """Marks what each row may be: its match, or else any sibling or a stranger, who comes last."""
    possible = np.zeros((len(chosen), 2 * candidates + 1), bool)
    possible[:, 1::2] = possible[:, -1:] = (chosen < 0)[:, None]
    possible[chosen >= 0, 2 * chosen[chosen >= 0]] = True
    return possible


def fit_weights(examples: Examples, prior: Floats, deviations: Floats | float) -> Floats:
    """Gives the posterior mode under a normal prior on each weight."""
    count, candidates, width = examples.features.shape
    features = examples.features.reshape(-1, width).astype(float)
    possible = outcomes(examples.chosen, candidates)

    def loss(flat: Floats) -> tuple[float, Floats]:
        steps = flat.reshape(prior.shape)
        summed = (features @ (prior + steps * deviations)).reshape(examples.offsets.shape)
        log_odds = np.column_stack(
            [(summed + examples.offsets).reshape(count, -1), np.zeros(count)]
        )
        known = np.where(possible, log_odds, -np.inf)
        whole, part = (logsumexp(each, axis=1, keepdims=True) for each in (log_odds, known))
        errors = (np.exp(log_odds - whole) - np.exp(known - part))[:, :-1].reshape(-1, 2)
        gradient = features.T @ errors * deviations + steps
        return (whole - part).sum() + flat @ flat / 2, gradient.ravel()

    found = minimize(loss, np.zeros(prior.size), jac=True, method="L-BFGS-B", tol=1e-6)
    weights: Floats = prior + found.x.reshape(prior.shape) * deviations
    return weights
