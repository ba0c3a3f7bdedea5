"""Holds the pairs of one pair run, with all that is known of them before anyone has answered."""

from dataclasses import dataclass, replace

import numpy as np

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities, compare
from mastering.engine.core.arrays import Floats
from mastering.engine.core.caching import cached_property
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.learning.crowding import BestMatches, leads_of
from mastering.engine.learning.features import Features, features_of
from mastering.engine.learning.fellegi_sunter import Observed, UnsupervisedModel
from mastering.engine.learning.one_to_one import Competition


@dataclass(frozen=True)
class Candidates:
    index: RecordIndex
    similarities: Similarities
    unsupervised: UnsupervisedModel
    best_among_all: BestMatches | None = None
    """If these are only some of a run's pairs, this has their records' best matches among all."""

    @property
    def records(self) -> Records:
        return self.index.records

    @property
    def pairs(self) -> Pairs:
        return self.similarities.pairs

    def including(self, pairs: Pairs) -> "Candidates":
        """Adds some pairs, since people may label a pair that blocking never produced."""
        outside = pairs - self.pairs
        if not len(outside):
            return self
        more = compare(self.index, outside, features=self.similarities.values)
        return replace(self, similarities=self.similarities | more)

    def only(self, pairs: Pairs) -> "Candidates":
        """Keeps only these pairs, whose leads are still those among all."""
        places = self.pairs.find(pairs)
        kept = self.similarities.take(places[places >= 0])
        return replace(self, similarities=kept, best_among_all=self.best_matches).including(pairs)

    def around(self, pairs: Pairs) -> "Candidates":
        """Keeps these pairs, and enough to score them: their competitors, and if need be theirs."""
        near = np.empty(0, int)
        is_reached = np.zeros(len(self.records), bool)
        is_reached[pairs.left] = is_reached[pairs.right] = True
        for _ in range(2 if self.records.one_per_cluster.any() else 1):
            near = np.flatnonzero(self.pairs.touch(is_reached))
            is_reached[self.pairs.left[near]] = is_reached[self.pairs.right[near]] = True
        return replace(self, similarities=self.similarities.take(near)).including(pairs)

    @cached_property
    def best_matches(self) -> BestMatches:
        return self.best_among_all or BestMatches.among(self.records, self.similarities)

    @cached_property
    def observed(self) -> Observed:
        leads = leads_of(self.records, self.similarities, self.best_matches)
        return self.unsupervised.observe(self.records, self.similarities, leads)

    @cached_property
    def features(self) -> Features:
        model, best = self.unsupervised, self.best_matches
        return features_of(self.records, self.similarities, model, self.observed, best)

    @cached_property
    def competition(self) -> Competition:
        return Competition(self.records, self.pairs)

    @cached_property
    def unsupervised_scores(self) -> Floats:
        return self.competition.scores(self.unsupervised_log_odds)

    @cached_property
    def unsupervised_log_odds(self) -> Floats:
        """Gives the unsupervised log-odds, before the one-to-one constraint."""
        return self.unsupervised.log_odds(self.observed)
