"""Fits the weights of the names' features: a conditional logit with a normal prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from mastering.engine.core.arrays import Floats


class Examples(NamedTuple):
    features: Floats
    """Each row and candidate have their features here."""
    offsets: Floats
    """This is what all else adds to the log-odds of a match and of a sibling."""
    matches: Floats
    """This is the chance that the candidate is the row's match. What is left is for none."""

    def first(self, count: int) -> "Examples":
        return Examples(*(each[:count] for each in self))

    @classmethod
    def concat(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def fit_weights(
    examples: Examples, prior: Floats, deviation: Floats | float, start: Floats, most_steps: int
) -> Floats:
    """Moves the weights from `start` toward their posterior mode."""
    features = examples.features.reshape(-1, len(prior))
    matches = examples.matches
    unmatched = 1 - matches.sum(axis=1, keepdims=True)

    def loss(steps: Floats) -> tuple[float, Floats]:
        moved = prior + steps.reshape(prior.shape) * deviation
        log_odds = (features @ moved.astype(np.float32)).reshape(examples.offsets.shape)
        log_odds = (log_odds + examples.offsets).clip(-300, 300)
        odds = np.exp(log_odds)
        of_none = 1 + odds[..., 1].sum(axis=1, keepdims=True)
        of_all = of_none + odds[..., 0].sum(axis=1, keepdims=True)
        of_match = (matches * log_odds[..., 0]).sum(axis=1, keepdims=True)
        surprise = np.log(of_all) - of_match - unmatched * np.log(of_none)
        errors = odds / of_all[..., None]
        errors[..., 0] -= matches
        errors[..., 1] -= unmatched * odds[..., 1] / of_none
        errors = errors.reshape(-1, 2).astype(np.float32)
        gradient = (features.T @ errors * deviation).ravel() + steps
        return surprise.sum() + steps @ steps / 2, gradient

    steps, options = ((start - prior) / deviation).ravel(), {"maxiter": most_steps}
    found = minimize(loss, steps, jac=True, method="L-BFGS-B", tol=1e-6, options=options)
    fitted: Floats = prior + found.x.reshape(prior.shape) * deviation
    return fitted
