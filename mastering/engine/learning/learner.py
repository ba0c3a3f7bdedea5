"""Learns actively: it retrains on the answers so far, and proposes the next questions."""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from mastering.engine.clustering.cluster import cluster
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import Constraints, Decisions, RefPair
from mastering.engine.core.pairs import Pairs
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.questions import choose_questions, joined_by
from mastering.engine.learning.stage import CandidatePairs
from mastering.engine.learning.stopping import LATEST_ANSWERS, Headway


class _Fit(NamedTuple):
    candidates: Candidates
    constraints: Constraints
    scores: Floats
    group_of: Ints
    """These are the clusters, without the joins that the answered matches would make."""


class Learner:
    """Proposes questions. It keeps only what is slow to build, so it can be thrown away."""

    def __init__(self, candidates: Candidates, seed: int) -> None:
        # dedupe takes a second to import, which a run with no questions can save.
        from mastering.engine.learning.dedupe_adapter import DisagreementSampler

        self.candidates, self._seed = candidates, seed
        self._sampler = DisagreementSampler(candidates.index, seed)
        self._outcomes: list[tuple[Decisions, Ints]] = []

    def questions(self, answers: Decisions, count: int) -> list[RefPair]:
        records = self.candidates.records
        candidates, constraints, scores, group_of = self._fit(answers)
        chosen = choose_questions(
            candidates, self._sampler, constraints, scores, group_of, count, self._seed
        )
        return [RefPair.of(records.ref(left), records.ref(right)) for left, right in chosen]

    def headway(self, answers: Decisions) -> Headway:
        """Compares the clusters with those before the last ten verdicts, which must be in order."""
        count = len(answers.verdicts)
        earlier = dict(islice(answers.verdicts.items(), max(count - LATEST_ANSWERS, 0)))
        before, after = map(self._clusters, (replace(answers, verdicts=earlier), answers))
        return Headway.between(before, after, count)

    def _clusters(self, answers: Decisions) -> Ints:
        """Trains only if no recent questions were chosen for these very answers."""
        if all(given != answers for given, _ in self._outcomes):
            self._fit(answers)
        return next(cluster_of for given, cluster_of in self._outcomes if given == answers)

    def _fit(self, answers: Decisions) -> _Fit:
        records = self.candidates.records
        constraints = answers.among(records)
        candidates = self.candidates.including(constraints.labelled)
        model = CandidatePairs.of(candidates).train(answers, self._seed)
        scores = model.scores_given(candidates, constraints)
        unmatched = replace(constraints, matches=Pairs.union([]))
        group_of = cluster(records, candidates.pairs, scores, unmatched, model.threshold).cluster_of
        given = replace(answers, verdicts=dict(answers.verdicts))  # a caller may add to its own
        outcome = given, joined_by(constraints.matches, group_of)
        self._outcomes = [*self._outcomes[-2 * LATEST_ANSWERS :], outcome]
        return _Fit(candidates, constraints, scores, group_of)
