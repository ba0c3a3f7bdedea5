"""Runs the pipeline a step at a time, on plain arrays, for benchmarks and tests that vary one."""

from typing import NamedTuple

from mastering.engine import pipeline
from mastering.engine.backends.dataset import in_memory
from mastering.engine.blocking import stage as blocking
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.clustering.cluster import Clustering
from mastering.engine.clustering.stage import cluster_records
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.stage import Indexed
from mastering.engine.core.arrays import Floats, Ints, first_positions
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import Records
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.learning.reporting import records_changed
from mastering.engine.learning.stage import CandidatePairs, Learnt, score_by_model
from mastering.engine.plan import Plan


class Resolution(NamedTuple):
    learnt: Learnt
    model: Model
    pairs: Pairs
    scores: Floats
    with_linked: Scored
    """These are those pairs, and the ones scored because other records connect them."""
    clustering: Clustering


def suggest_blocking(
    index: RecordIndex, matches: Pairs | None = None, seed: int = 0
) -> BlockingModel:
    plan = Plan.of(index.statistics)
    return pipeline.suggest_blocking(Indexed.of(index), plan, matches or Pairs.union([]), seed)


def find_pairs(index: RecordIndex, model: BlockingModel) -> blocking.Blocked:
    return blocking.find_pairs(Indexed.of(index), model)


def weigh_pairs(
    index: RecordIndex,
    blocked: blocking.Blocked,
    seed: int = 0,
    fitted: UnsupervisedModel | None = None,
) -> Candidates:
    plan = Plan.of(index.statistics)
    return pipeline.weigh_pairs(Indexed.of(index), blocked, plan, seed, fitted=fitted).whole.only()


def find_candidates(
    index: RecordIndex, model: BlockingModel | None = None, seed: int = 0
) -> Candidates:
    return weigh_pairs(index, find_pairs(index, model or suggest_blocking(index, seed=seed)), seed)


def resolve(
    candidates: Candidates, decisions: Decisions, seed: int = 0, threshold: float | None = None
) -> Resolution:
    """Trains on the decisions, scores every pair, and clusters."""
    pairs = CandidatePairs.of(candidates)
    learnt = score_by_model(pairs, decisions, threshold, seed)
    found = cluster_records(pairs.records, learnt.scores, decisions).components.only()
    return Resolution(
        learnt, learnt.model, *learnt.scores.scored.only(), found.scored, found.clustering
    )


def share_changed(records: Records, before: Ints, after: Ints) -> float:
    """Gives the share of the records whose cluster is not the same in two clusterings."""
    one, other = (in_memory(records).divided(first_positions(each)) for each in (before, after))
    return records_changed(one, other) / len(records)
