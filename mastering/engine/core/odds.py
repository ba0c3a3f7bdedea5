"""Converts between chances and log-odds. SciPy's `special` would add a tenth to the start-up."""

import numpy as np

from mastering.engine.core.arrays import Floats


def expit(log_odds: Floats) -> Floats:
    with np.errstate(over="ignore"):  # the chance is then 0
        chances: Floats = 1 / (1 + np.exp(-log_odds))
    return chances


def logit(chances: Floats) -> Floats:
    """Gives the log-odds of chances that are above 0 and below 1."""
    log_odds: Floats = np.log(chances / (1 - chances))
    return log_odds
