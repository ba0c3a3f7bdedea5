"""The model that scores pairs: the unsupervised log-odds, corrected by what labels have taught."""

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
    """None while there are no labels."""
    threshold: float = 0.6
    """Above a half, since a wrong merge costs more than a missed one."""
    format: Literal[2] = 2

    def score(self, candidates: Candidates) -> Floats:
        if self.regression is None:
            return candidates.unsupervised_scores
        return candidates.competition.scores(self.log_odds(candidates))

    def scores_given(self, candidates: Candidates, answers: Constraints) -> Floats:
        """As `score`, but an answer also settles its pair's competitors, so they are not asked."""
        log_odds = self.log_odds(candidates).copy()
        log_odds[candidates.pairs.find(answers.matches)] = np.inf
        log_odds[candidates.pairs.find(answers.distincts)] = -np.inf
        return candidates.competition.scores(log_odds)

    def log_odds(self, candidates: Candidates) -> Floats:
        """Before the one-to-one constraint."""
        if self.regression is None:
            return candidates.unsupervised_log_odds
        trusted = self.regression.trust * candidates.unsupervised_log_odds
        return trusted + self.regression.correction(candidates.features)

    def terms(self, candidates: Candidates, positions: Ints) -> dict[Cause, Floats]:
        """They add up to `log_odds`."""
        terms = candidates.unsupervised.terms(candidates.observed.take(positions))
        if self.regression is None:
            return by_cause(terms)
        trusted = ((cause, self.regression.trust * term) for cause, term in terms)
        return by_cause([*trusted, *self.regression.terms(candidates.features, positions)])


UNTRAINED = Model()
"""It scores as the unsupervised model does."""
