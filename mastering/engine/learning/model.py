"""The model that scores pairs: the baseline's opinion, corrected by what labels have taught."""

from typing import Literal

import numpy as np
from msgspec import Struct

from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import Constraints
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.causes import Cause, by_cause
from mastering.engine.learning.regression import Regression

_SUREST = 8


class Model(Struct, frozen=True):
    """With no regression, the baseline's scores stand."""

    regression: Regression | None = None
    trust: float = 1.0
    """How much the baseline's opinion counts beside the regression."""
    threshold: float = 0.45
    """Below a half, or one low score would break every chain of three records."""
    format: Literal[1] = 1

    def score(self, candidates: Candidates) -> Floats:
        if self.regression is None:
            return candidates.baseline_scores
        return candidates.rivals.scores(self.log_odds(candidates))

    def scores_given(self, candidates: Candidates, answers: Constraints) -> Floats:
        """As `score`, but an answer also settles its pair's rivals, so they are not asked next."""
        log_odds = self.log_odds(candidates).copy()
        log_odds[candidates.pairs.find(answers.matches)] = np.inf
        log_odds[candidates.pairs.find(answers.distincts)] = -np.inf
        return candidates.rivals.scores(log_odds)

    def rivalry(self, candidates: Candidates) -> Floats:
        """What rivals add to each pair's log-odds: 0 or less."""
        return candidates.rivals.discounts(self.log_odds(candidates))

    def log_odds(self, candidates: Candidates) -> Floats:
        """Before rivals have their say."""
        if self.regression is None:
            return candidates.baseline_log_odds
        return self.regression.log_odds(candidates.features) + self.trust * opinion(candidates)

    def terms(self, candidates: Candidates, positions: Ints) -> dict[Cause, Floats]:
        """They add up to `log_odds`. The positions must be in rising order."""
        baseline = candidates.baseline_terms(positions)
        if self.regression is None:
            return by_cause(baseline)
        sureness = np.abs(candidates.baseline_log_odds[positions])
        heard = self.trust * _SUREST / sureness.clip(min=_SUREST)
        learnt = self.regression.terms(candidates.features, positions)
        return by_cause([*((cause, heard * term) for cause, term in baseline), *learnt])


def opinion(candidates: Candidates) -> Floats:
    """The baseline's log-odds, bounded so that labels can overrule them."""
    return candidates.baseline_log_odds.clip(-_SUREST, _SUREST)
