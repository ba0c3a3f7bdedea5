"""Active learning: retrains on the answers so far, and proposes the next questions."""

from dataclasses import replace

from mastering.engine.clustering.cluster import cluster
from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.core.pairs import Pairs
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.questions import choose_questions
from mastering.engine.learning.stage import CandidatePairs


class Learner:
    """It keeps only what is slow to build, so it can be thrown away."""

    def __init__(self, candidates: Candidates, seed: int) -> None:
        # dedupe takes a second to import, which a run with no questions can save.
        from mastering.engine.learning.dedupe_adapter import DisagreementSampler

        self.candidates, self._seed = candidates, seed
        self._sampler = DisagreementSampler(candidates.index, seed)

    def questions(self, answers: Decisions, count: int) -> list[RefPair]:
        records = self.candidates.records
        constraints = answers.among(records)
        candidates = self.candidates.including(constraints.labelled)
        model = CandidatePairs.of(candidates).train(answers, self._seed)
        scores = model.scores_given(candidates, constraints)
        unmatched = replace(constraints, matches=Pairs.union([]))
        group_of = cluster(records, candidates.pairs, scores, unmatched, model.threshold).cluster_of
        chosen = choose_questions(
            candidates, self._sampler, constraints, scores, group_of, count, self._seed
        )
        return [RefPair.of(records.ref(left), records.ref(right)) for left, right in chosen]
