"""Joins the stages. `samewise resolve` and the web app's jobs both go through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mastering.engine.blocking.blocker import Blocker
from mastering.engine.blocking.generate import Generated, generate_pairs
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.suggest import LearntRule, suggest_model
from mastering.engine.clustering.cluster import Clustering, cluster
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities, compare
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import Constraints, Decisions, RefPair
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.estimation import fit_unsupervised
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.learning.questions import choose_questions
from mastering.engine.learning.sampling import Sample, random_pairs, sample_of
from mastering.engine.learning.training import train

_SURE = 0.7
"""The threshold while the unsupervised model is fitted, when a wrong merge would feed on itself."""
_EVEN = 0.5
_RECORDS_FOR_RULES = 20_000


@dataclass(frozen=True)
class Resolution:
    model: Model
    pairs: Pairs
    scores: Floats
    _cluster: Callable[[], Clustering]

    @cached_property
    def clustering(self) -> Clustering:
        """Made when it is asked for, because a run's own clusters come from more pairs."""
        return self._cluster()


def suggest_blocking(
    index: RecordIndex, matches: Pairs, seed: int, progress: Progress = unwatched
) -> BlockingModel:
    def index_of(rows: Ints) -> RecordIndex:
        return RecordIndex(index.records.take(rows))

    learnt = learnt_rules(matches, len(index.records), index_of, seed)
    return suggest_model(index, learnt, seed, progress)


def learnt_rules(
    matches: Pairs, size: int, index_of: Callable[[Ints], RecordIndex], seed: int
) -> Sequence[LearntRule]:
    """From the records of the matches and a sample of the others, which `index_of` gets."""
    if not len(matches):
        return []
    # dedupe takes a second to import, which a run with no labels can save.
    from mastering.engine.learning.dedupe_adapter import learn_rules

    others = np.random.default_rng(seed).choice(size, min(size, _RECORDS_FOR_RULES), replace=False)
    rows = matches.rows(others)
    return learn_rules(index_of(rows), matches.among(rows), seed)


def find_candidates(
    index: RecordIndex,
    model: BlockingModel,
    seed: int,
    progress: Progress = unwatched,
    fitted: UnsupervisedModel | None = None,
) -> Candidates:
    generated = find_pairs(index, model, part_of(progress, 0, 0.4))
    return weigh_pairs(index, generated, seed, part_of(progress, 0.4, 1), fitted)


def find_pairs(
    index: RecordIndex, model: BlockingModel, progress: Progress = unwatched
) -> Generated:
    return generate_pairs(
        Blocker(index, model, part_of(progress, 0, 0.4)), part_of(progress, 0.4, 1)
    )


def weigh_pairs(
    index: RecordIndex,
    generated: Generated,
    seed: int,
    progress: Progress = unwatched,
    fitted: UnsupervisedModel | None = None,
) -> Candidates:
    pairs, leader_of = generated.pairs, generated.leader_of
    if (leader_of != np.arange(len(leader_of))).any():
        index = RecordIndex(replace(index.records, leader_of=leader_of))
    similarities = compare(
        index, pairs, part_of(progress, 0, 0.6), fitted.features if fitted else None
    )
    return Candidates(
        index,
        similarities,
        fitted or unsupervised_of(index, similarities, seed, part_of(progress, 0.6, 1)),
    )


def unsupervised_of(
    index: RecordIndex, similarities: Similarities, seed: int, progress: Progress = unwatched
) -> UnsupervisedModel:
    random = compare(index, random_pairs(index.records.schema, index.census.source_sizes, seed))
    return unsupervised_from(
        sample_of(index, similarities, seed, np.empty(0, int)), random, progress
    )


def unsupervised_from(
    sample: Sample, random: Similarities, progress: Progress = unwatched
) -> UnsupervisedModel:
    records, pairs = sample.index.records, sample.similarities.pairs
    undecided = Decisions({}).among(records)

    def clusters(scores: Floats) -> Ints:
        return cluster(records, pairs, scores, undecided, _SURE).cluster_of

    return fit_unsupervised(sample, random, clusters, progress)


def model_from(
    sample: Sample,
    unsupervised: UnsupervisedModel,
    constraints: Constraints,
    seed: int,
    progress: Progress = unwatched,
) -> Model:
    """The constraints are by rows of the sample."""
    candidates = Candidates(sample.index, sample.similarities, unsupervised)
    return _trained(candidates, constraints, seed, progress)


def sample_for(index: RecordIndex, similarities: Similarities, seed: int, wanted: Ints) -> Sample:
    """All the pairs, unless they are many and lean."""
    if similarities.is_lean:
        return sample_of(index, similarities, seed, wanted)
    return Sample(np.arange(len(index.records)), index, similarities, 1)


def resolve(
    candidates: Candidates,
    decisions: Decisions,
    seed: int,
    progress: Progress = unwatched,
    trained: Model | None = None,
) -> Resolution:
    """Train on the decisions, score every pair, and cluster."""
    constraints = decisions.among(candidates.records)
    candidates = candidates.including(constraints.labelled)
    model = trained or _train(candidates, constraints, seed, part_of(progress, 0, 0.7))
    progress("Scoring pairs", 0.7)
    scored = candidates.pairs, model.score(candidates)
    later = partial(cluster, candidates.records, *scored, constraints, model.threshold)
    return Resolution(model, *scored, later)


class Learner:
    """Proposes questions. It keeps only what is slow to build, so it can be thrown away."""

    def __init__(self, candidates: Candidates, seed: int) -> None:
        from mastering.engine.learning.dedupe_adapter import DisagreementSampler

        self.candidates, self._seed = candidates, seed
        self._sampler = DisagreementSampler(candidates.index, seed)

    def questions(self, answers: Decisions, count: int) -> list[RefPair]:
        records = self.candidates.records
        constraints = answers.among(records)
        candidates = self.candidates.including(constraints.labelled)
        model = _train(candidates, constraints, self._seed, unwatched)
        scores = model.scores_given(candidates, constraints)
        unmatched = replace(constraints, matches=Pairs.union([]))
        group_of = cluster(records, candidates.pairs, scores, unmatched, model.threshold).cluster_of
        chosen = choose_questions(
            candidates, self._sampler, constraints, scores, group_of, count, self._seed
        )
        return [RefPair.of(records.ref(left), records.ref(right)) for left, right in chosen]


def _train(
    candidates: Candidates, constraints: Constraints, seed: int, progress: Progress
) -> Model:
    if not (candidates.similarities.is_lean and len(wanted := constraints.teaching_rows)):
        return _trained(candidates, constraints, seed, progress)
    sample = sample_for(candidates.index, candidates.similarities, seed, wanted)
    return model_from(
        sample, candidates.unsupervised, constraints.among(sample.rows), seed, progress
    )


def _trained(
    candidates: Candidates, constraints: Constraints, seed: int, progress: Progress
) -> Model:
    def clusters(scores: Floats) -> Ints:
        return cluster(candidates.records, candidates.pairs, scores, constraints, _EVEN).cluster_of

    return train(candidates, constraints, clusters, seed, progress)
