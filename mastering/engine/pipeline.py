"""Joins the stages. `samewise resolve` and the web app's jobs both go through here."""

from dataclasses import dataclass

from mastering.engine.blocking.generate import generate_pairs
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.clustering.cluster import Clustering, cluster
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import compare
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import Constraints, Decisions, RefPair
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.learning.baseline import fit_baseline
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.dedupe_adapter import DisagreementSampler
from mastering.engine.learning.questions import choose_questions
from mastering.engine.learning.training import Model, train


@dataclass(frozen=True)
class Resolution:
    model: Model
    pairs: Pairs
    scores: Floats
    clustering: Clustering


def find_candidates(
    index: RecordIndex, model: BlockingModel, seed: int, progress: Progress = unwatched
) -> Candidates:
    pairs = generate_pairs(index, model, part_of(progress, 0, 0.4))
    similarities = compare(index, pairs, part_of(progress, 0.4, 0.8))
    undecided = Decisions({}).among(index.records)

    def clusters(scores: Floats) -> Ints:
        return cluster(index.records, pairs, scores, undecided, Model().threshold).cluster_of

    baseline = fit_baseline(index, similarities, clusters, seed, part_of(progress, 0.8, 1))
    return Candidates(index, similarities, baseline)


def resolve(
    candidates: Candidates, decisions: Decisions, seed: int, progress: Progress = unwatched
) -> Resolution:
    """Train on the decisions, score every pair, and cluster."""
    constraints = decisions.among(candidates.records)
    return _resolve(candidates.including(constraints.labelled), constraints, seed, progress)


class Learner:
    """Proposes questions. It keeps only what is slow to build, so it can be thrown away."""

    def __init__(self, candidates: Candidates, seed: int) -> None:
        self._candidates, self._seed = candidates, seed
        self._sampler = DisagreementSampler(candidates.index, seed)

    def questions(self, answers: Decisions, count: int) -> list[RefPair]:
        records = self._candidates.records
        constraints = answers.among(records)
        candidates = self._candidates.including(constraints.labelled)
        resolution = _resolve(candidates, constraints, self._seed, unwatched)
        scores, cluster_of = resolution.scores, resolution.clustering.cluster_of
        chosen = choose_questions(
            candidates, self._sampler, constraints, scores, cluster_of, count, self._seed
        )
        left, right = candidates.pairs.left, candidates.pairs.right
        return [RefPair.of(records.ref(left[at]), records.ref(right[at])) for at in chosen]


def _resolve(
    candidates: Candidates, constraints: Constraints, seed: int, progress: Progress
) -> Resolution:
    def clusters(scores: Floats, threshold: float) -> Ints:
        return cluster(
            candidates.records, candidates.pairs, scores, constraints, threshold
        ).cluster_of

    model = train(candidates, constraints, clusters, seed, part_of(progress, 0, 0.7))
    progress("Clustering", 0.7)
    scores = model.score(candidates)
    clustering = cluster(candidates.records, candidates.pairs, scores, constraints, model.threshold)
    return Resolution(model, candidates.pairs, scores, clustering)
