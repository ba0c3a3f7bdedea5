"""Fits the model, trains it on people's decisions, and scores the pairs.

A pair's log-odds depend only on its own similarities, and on its records' best matches. So the
model is fitted on a sample, and each partition of the pairs is scored by itself.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mastering.engine.backends.components import Grouping
from mastering.engine.backends.dataset import Dataset, Subset, constraints_on
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import NO_ROWS, coalesced
from mastering.engine.clustering.cluster import cluster
from mastering.engine.clustering.stage import Scores
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities, needed_for
from mastering.engine.comparing.stage import Compared, Indexed, similarities_of
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import Constraints, Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.core.records import Records
from mastering.engine.learning import estimation, training
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.crowding import BestMatches
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.linked_pairs import score_linked_pairs
from mastering.engine.learning.model import UNTRAINED, Model
from mastering.engine.learning.partitioned_one_to_one import constrained_scores
from mastering.engine.learning.roles import roles_of
from mastering.engine.learning.sampling import Sampler, random_pairs
from mastering.engine.plan import Plan

_SURE = 0.7
"""This threshold holds while the unsupervised model is fitted, as a wrong merge feeds on itself."""
_EVEN = 0.5


@dataclass(frozen=True)
class CandidatePairs:
    """Holds the `Candidates` of a run, wherever they are."""

    sampler: Sampler
    unsupervised: UnsupervisedModel
    leader_of: Dataset[Ints] | None = None
    at_hand: Candidates | None = None
    """These are the same pairs in memory, whose cached features are then used."""
    start: Model = UNTRAINED
    """Training starts from this model, which another project may have handed on."""

    @classmethod
    def of(cls, candidates: Candidates) -> "CandidatePairs":
        records, unsupervised = Indexed.of(candidates.index), candidates.unsupervised
        similarities = IN_MEMORY.distribute([candidates.similarities])
        leaders = candidates.records.leader_of
        leader_of = None if leaders is None else records.beside(IN_MEMORY.distribute([leaders]))
        compared = Compared(records, unsupervised.features, similarities)
        best = None if candidates.similarities.is_lean else records.divided(candidates.best_matches)
        return cls(Sampler(compared, best), unsupervised, leader_of, candidates)

    @property
    def compared(self) -> Compared:
        return self.sampler.compared

    @property
    def records(self) -> Dataset[Records]:
        return self.compared.records.records

    @cached_property
    def whole(self) -> Partitions[Candidates]:
        """Brings all the pairs and records into one partition."""
        if self.at_hand:
            return IN_MEMORY.distribute([self.at_hand])
        index, unsupervised = coalesced(self.compared.records.partitions), self.unsupervised
        if self.leader_of:
            index = index.join(coalesced(self.leader_of.partitions), RecordIndex.with_leaders)
        similarities = coalesced(self.compared.similarities)
        return index.join(similarities, lambda own, pairs: Candidates(own, pairs, unsupervised))

    def within_each(
        self, grouping: Grouping, records: Partitions[Records]
    ) -> Partitions[Candidates]:
        """Gives each partition of a grouping what it needs to score any pair of its records."""
        if self.compared.is_whole and grouping.count == 1:
            return self.whole
        unsupervised, token_counts = self.unsupervised, self.compared.token_counts

        def without_pairs(index: RecordIndex, own: Records, best: BestMatches | None) -> Candidates:
            none = dict.fromkeys(unsupervised.features, np.empty(0, np.float32))
            index = index.with_leaders(own.leader_of).with_token_counts(token_counts)
            return Candidates(index, Similarities(Pairs(NO_ROWS), none), unsupervised, best)

        of_all = self.sampler.best
        best = grouping.gather(of_all) if of_all else records.map(lambda _: None)
        return zip_with(without_pairs, grouping.gather(self.compared.records), records, best)

    def including_labelled(self, decisions: Decisions) -> "CandidatePairs":
        """Adds the labelled pairs, since people may label one that blocking never produced."""
        rows, constraints = constraints_on(self.records, decisions)
        compared = self.compared.including(constraints.labelled.through(rows))
        if compared is self.compared:
            return self
        return replace(self, sampler=Sampler(compared), at_hand=None)

    def training_set(self, decisions: Decisions, seed: int) -> Partitions[Candidates]:
        """Gives one partition: all the pairs, or a sample with those that decisions are about."""
        if not self.unsupervised.plan.blocks_by_keys:
            return self.whole
        rows, constraints = constraints_on(self.records, decisions)
        sample = self.sampler.draw(seed, rows[constraints.teaching_rows])
        return IN_MEMORY.distribute(
            [Candidates(sample.index, sample.similarities, self.unsupervised, sample.best)]
        )

    def train(self, decisions: Decisions, seed: int, progress: Progress = unwatched) -> Model:
        """Trains the model. The labelled pairs must be among these."""
        if not len(constraints_on(self.records, decisions).values.teaching_rows):
            return self.start
        progress("Training", 0)
        start = self.start

        def trained(few: Candidates) -> Model:
            constraints = decisions.within(few.records).among(few.records)
            clusterer = _clusterer(few.records, few.pairs, constraints, _EVEN)
            return training.train(few, constraints, clusterer, seed, start)

        return self.training_set(decisions, seed).map(trained).only()

    def score(self, model: Model) -> Partitions[Scored]:
        if self.compared.is_whole:
            return self.whole.map(lambda own: Scored(own.pairs, model.score(own))).persist()
        layout = self.records.layout
        statistics = self.compared.records.statistics
        fitted = self.unsupervised

        def log_odds(own: Similarities, best: Subset[BestMatches] | None = None) -> Scored:
            rows, of_rows = best or (own.pairs.rows(), None)
            index = RecordIndex(layout.sources_at(rows), statistics)  # the model needs no values
            among = Candidates(index, replace(own, pairs=own.pairs.among(rows)), fitted, of_rows)
            return Scored(own.pairs, model.log_odds(among))

        pairs, of_all = self.compared.similarities, self.sampler.best
        best = [of_all.fetch(pairs.map(lambda own: own.pairs.rows()))] if of_all else []
        return constrained_scores(zip_with(log_odds, pairs, *best), layout).persist()


def fit_unsupervised(
    sampler: Sampler, plan: Plan, seed: int, progress: Progress = unwatched
) -> UnsupervisedModel:
    progress("Learning", 0)
    records, sample = sampler.compared.records, sampler.draw(seed)
    by_chance = records.backend.distribute(
        [random_pairs(records.schema, records.layout.source_sizes, seed)]
    )
    modelled = needed_for(roles_of(sample.index), sampler.compared.features)
    random = similarities_of(records, by_chance, modelled).only()
    few, pairs = sample.index.records, sample.similarities.pairs
    clusterer = _clusterer(few, pairs, Decisions({}).among(few), _SURE)
    return estimation.fit_unsupervised(sample, random, plan, clusterer, progress)


@dataclass(frozen=True)
class Learnt:
    pairs: CandidatePairs
    """These include the labelled pairs."""
    model: Model
    scores: Scores


def score_by_model(
    candidates: CandidatePairs,
    decisions: Decisions,
    threshold: float | None,
    seed: int,
    progress: Progress = unwatched,
    model: Model | None = None,
) -> Learnt:
    """Trains a model on the decisions, unless it is given one, and scores every pair."""
    pairs = candidates.including_labelled(decisions)
    model = model or pairs.train(decisions, seed, part_of(progress, 0, 0.7))
    progress("Scoring pairs", 0.7)
    threshold = threshold or model.threshold
    scores = Scores(
        pairs.score(model),
        threshold,
        leader_of=pairs.leader_of,
        more_pairs=partial(_linked_pairs, candidates, model, threshold, seed),
    )
    return Learnt(pairs, model, scores)


def _linked_pairs(
    candidates: CandidatePairs,
    model: Model,
    threshold: float,
    seed: int,
    grouping: Grouping,
    records: Partitions[Records],
    scored: Partitions[Scored],
) -> Partitions[Scored]:
    held = candidates.within_each(grouping, records)
    return held.join(scored, lambda own, x: score_linked_pairs(own, model, x, threshold, seed))


def _clusterer(
    records: Records, pairs: Pairs, constraints: Constraints, threshold: float
) -> Callable[[Floats], Ints]:
    return lambda scores: cluster(records, pairs, scores, constraints, threshold).cluster_of
