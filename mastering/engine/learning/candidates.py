"""The pairs of one pair run, with all that is known of them before anyone has answered."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Measure, Similarities, compare
from mastering.engine.core.arrays import Floats
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.learning.baseline import Baseline
from mastering.engine.learning.rivals import Rivals

# Log-odds and rarities run to about ten; similarities stop at one. One penalty must suit both.
_LOG_SCALE = 10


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
        scores: Floats = expit(self._baseline_log_odds)
        return scores

    @cached_property
    def features(self) -> Floats:
        """A row per pair. Columns are centred, so a missing value is 0: no agreement, no conflict."""
        measured = self.similarities.values
        columns = [
            _centred(values) / (_LOG_SCALE if feature.measure is Measure.RARITY else 1)
            for feature, values in measured.items()
        ]
        columns += [each / _LOG_SCALE for each in self.baseline.weights(self.similarities)]
        columns.append(self._baseline_log_odds.clip(-15, 15) / _LOG_SCALE)
        if len(self.records.schema.sources) > 1:
            across = ~self.pairs.share(self.records.source_of)
            for feature, values in measured.items():
                if feature.attribute is None:
                    leads = self._rivals.leads(np.nan_to_num(values)) * across
                    columns += [leads.min(axis=0), leads.max(axis=0)]
        return np.array(columns, np.float32).T

    @cached_property
    def _rivals(self) -> Rivals:
        return Rivals(self.records, self.pairs)

    @cached_property
    def _baseline_log_odds(self) -> Floats:
        return self.baseline.log_odds(self.similarities, self._rivals)


def _centred(values: Floats) -> Floats:
    mean = np.nansum(values) / max(np.count_nonzero(~np.isnan(values)), 1)
    return np.nan_to_num(values - mean)
