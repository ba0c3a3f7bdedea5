"""The pairs of one pair run, with all that is known of them before anyone has answered."""

from dataclasses import dataclass, replace
from functools import cached_property

from scipy.special import logit

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities, compare
from mastering.engine.core.arrays import Floats
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.learning.baseline import Baseline
from mastering.engine.learning.features import feature_matrix
from mastering.engine.learning.rivals import Rivals

_SUREST = 3e-4
_OPINION_SCALE = 2.5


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
        return replace(self, similarities=self.similarities | compare(self.index, outside))

    @cached_property
    def baseline_scores(self) -> Floats:
        return self.baseline.scores(self.records, self.similarities)

    @cached_property
    def features(self) -> Floats:
        """A row per pair. The last column is the baseline's opinion, for labels to correct."""
        opinion = logit(self.baseline_scores.clip(_SUREST, 1 - _SUREST)) / _OPINION_SCALE
        return feature_matrix(self.records, self.similarities, self.baseline.evidence, opinion)

    @cached_property
    def rivals(self) -> Rivals:
        return Rivals(self.records, self.pairs)
