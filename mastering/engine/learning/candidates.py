"""The pairs of one pair run, with all that is known of them before anyone has answered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities, compare
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.learning.baseline import Baseline
from mastering.engine.learning.causes import CONTEXT, Term
from mastering.engine.learning.features import Features, features_of
from mastering.engine.learning.likeness import likeness_log_odds, likeness_terms
from mastering.engine.learning.rivals import Rivals


@dataclass(frozen=True)
class Candidates:
    index: RecordIndex
    similarities: Similarities
    baseline: Baseline

    @property
    def records(self) -> Records:
        return self.index.records

    @property
    def pairs(self) -> Pairs:
        return self.similarities.pairs

    def including(self, pairs: Pairs) -> "Candidates":
        """With these pairs too: people may label a pair that blocking never produced."""
        outside = pairs - self.pairs
        if not len(outside):
            return self
        more = compare(self.index, outside, features=self.similarities.values)
        return replace(self, similarities=self.similarities | more)

    def only(self, pairs: Pairs) -> "Candidates":
        places = self.pairs.find(pairs)
        return replace(self, similarities=self.similarities.take(places[places >= 0])).including(
            pairs
        )

    def around(self, pairs: Pairs) -> "Candidates":
        """These pairs, and enough to score them: their rivals, and if need be their rivals'."""
        near = np.empty(0, int)
        is_reached = np.zeros(len(self.records), bool)
        is_reached[pairs.left] = is_reached[pairs.right] = True
        for _ in range(2 if self.records.one_per_cluster.any() else 1):
            near = np.flatnonzero(is_reached[self.pairs.left] | is_reached[self.pairs.right])
            is_reached[self.pairs.left[near]] = is_reached[self.pairs.right[near]] = True
        return replace(self, similarities=self.similarities.take(near)).including(pairs)

    @cached_property
    def features(self) -> Features:
        baseline = self.baseline
        return features_of(self.records, self.similarities, baseline.centres, baseline.evidence)

    @cached_property
    def rivals(self) -> Rivals:
        return Rivals(self.records, self.pairs)

    @cached_property
    def baseline_scores(self) -> Floats:
        return self.rivals.scores(self.baseline_log_odds)

    @cached_property
    def baseline_log_odds(self) -> Floats:
        """Before rivals have their say."""
        baseline = self.baseline
        if baseline.regression:
            log_odds = baseline.regression.log_odds(self.features)
        elif baseline.evidence:
            log_odds = baseline.evidence.log_odds(self.records, self.similarities)
        else:
            log_odds = likeness_log_odds(self.index, self.similarities)
        return baseline.capped(self.records, self.pairs, log_odds)

    def baseline_terms(self, positions: Ints) -> Iterator[Term]:
        """They add up to `baseline_log_odds`. The positions must be in rising order."""
        baseline, similarities = self.baseline, self.similarities.take(positions)
        if baseline.regression:
            terms = list(baseline.regression.terms(self.features, positions))
        elif baseline.evidence:
            terms = list(baseline.evidence.terms(self.records, similarities))
        else:
            terms = list(likeness_terms(self.index, similarities))
        yield from terms
        total = np.sum([term for _, term in terms], axis=0)
        yield CONTEXT, baseline.capped(self.records, similarities.pairs, total) - total
