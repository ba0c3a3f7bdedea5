"""Scores pairs by the unsupervised log-odds, corrected by what labels have taught."""

from typing import Literal

import numpy as np
from msgspec import Struct

from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import Constraints
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.causes import Cause, by_cause
from mastering.engine.learning.regression import Regression


class Model(Struct, frozen=True):
    regression: Regression | None = None
    """It is None while there are no labels."""
    threshold: float = 0.6
    """The threshold is above a half, since a wrong merge costs more than a missed one."""
    format: Literal[2] = 2

    def score(self, candidates: Candidates) -> Floats:
        if self.regression is None:
            return candidates.unsupervised_scores
        return candidates.competition.scores(self.log_odds(candidates))

    def scores_given(self, candidates: Candidates, answers: Constraints) -> Floats:
        """Scores as `score` does, but lets an answer settle its pair's competitors too."""
        log_odds = self.log_odds(candidates).copy()
        log_odds[candidates.pairs.find(answers.matches)] = np.inf
        log_odds[candidates.pairs.find(answers.distincts)] = -np.inf
        return candidates.competition.scores(log_odds)

    def log_odds(self, candidates: Candidates) -> Floats:
        """Gives the log-odds of a match, before the one-to-one constraint."""
        if self.regression is None:
            return candidates.unsupervised_log_odds
        trusted = self.regression.trust * candidates.unsupervised_log_odds
        return trusted + self.regression.correction(candidates.features)

    def terms(self, candidates: Candidates, positions: Ints) -> dict[Cause, Floats]:
        """Gives the terms that add up to `log_odds`."""
        terms = candidates.unsupervised.terms(candidates.observed.take(positions))
        if self.regression is None:
            return by_cause(terms)
        trusted = ((cause, self.regression.trust * term) for cause, term in terms)
        return by_cause([*trusted, *self.regression.terms(candidates.features, positions)])


UNTRAINED = Model()
"""It scores as the unsupervised model does."""
