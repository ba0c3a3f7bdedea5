"""Gives the scores of pairs, and the reasons for them."""

from collections.abc import Collection, Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
from msgspec import structs

from mastering.blocking.excerpts import around, has_excerpts
from mastering.blocking.models import PairRun
from mastering.blocking.store import (
    LEFT_ROW,
    PAIRS_FILE,
    RIGHT_ROW,
    load_candidates,
    load_unsupervised,
)
from mastering.engine.core.arrays import Floats
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.pairs import Pairs, pair_keys
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.explanations import Explanation, explain
from mastering.engine.learning.model import Model
from mastering.engine.learning.trained import TrainedModel
from mastering.entities.models import ClusterRun
from mastering.projects.models import Project
from mastering.projects.runs import Run
from mastering.projects.sql import query
from mastering.sources.models import RunWithRecords

ScoredRun = ClusterRun | PairRun


def scored_run(project: Project) -> ScoredRun | None:
    """Gives the run with the best scores of the current pairs: trained ones, if there are any."""
    pair_run, run = PairRun.current(project), ClusterRun.current(project)
    return run if run and pair_run and run.pair_run_id == pair_run.pk else pair_run


def model_of(run: ScoredRun) -> Model:
    """Gives a run's model with the threshold that it used, which may be a manager's."""
    if isinstance(run, ClusterRun):
        return structs.replace(run.model, threshold=run.threshold)
    return Model()


def trained_model(run: ClusterRun, stored_in: Run | None = None) -> TrainedModel:
    """Gives all that scores other records as the run did. A publication stores its own copy."""
    assert run.pair_run
    unsupervised, blocking = load_unsupervised(stored_in or run), run.pair_run.blocking_model
    return TrainedModel(run.schema_version.schema, blocking, unsupervised, model_of(run))


def threshold_of(run: ScoredRun) -> float:
    return run.threshold if isinstance(run, ClusterRun) else Model().threshold


def keys_of(run: RunWithRecords, pairs: Collection[RefPair]) -> dict[RefPair, int]:
    """Gives the pairs' keys. Those with a record that came after the run are left out."""
    rows = run.records.rows_of(ref for pair in pairs for ref in pair)
    known = [pair for pair in pairs if pair.left in rows and pair.right in rows]
    left, right = (np.array([rows[pair[side]] for pair in known], int) for side in (0, 1))
    return dict(zip(known, pair_keys(left, right).tolist(), strict=True))


def scores_of(run: ScoredRun | None, pairs: Collection[RefPair]) -> dict[RefPair, float]:
    """Gives the scores of those of the pairs that the run scored."""
    if run is None or not pairs:
        return {}
    keys = keys_of(run, pairs)
    sql = "SELECT pair, score FROM pairs WHERE pair IN (FROM keys)"
    scores = dict(query(sql, pairs=run.folder / PAIRS_FILE, keys=numbers(keys.values())))
    return {pair: scores[key] for pair, key in keys.items() if key in scores}


def pairs_touching(run: ScoredRun, rows: Iterable[int]) -> tuple[Pairs, Floats]:
    sql = f"""SELECT pair, score FROM pairs
        WHERE {LEFT_ROW} IN (FROM wanted) OR {RIGHT_ROW} IN (FROM wanted) ORDER BY pair"""
    found = query(sql, pairs=run.folder / PAIRS_FILE, wanted=numbers(rows))
    keys = np.array([key for key, _ in found], np.int64)
    return Pairs(keys), np.array([score for _, score in found], float)


def numbers(values: Iterable[int]) -> pa.Table:
    return pa.table({"number": pa.array(list(values), pa.int64())})


def explanation(project: Project, pair: RefPair) -> Explanation | None:
    """Explains a pair, unless there are no pairs yet or a record is newer than they are."""
    run = scored_run(project)
    return explanation_in(run, pair) if run else None


def explanation_in(scored: ScoredRun, pair: RefPair) -> Explanation | None:
    """Explains by the run's model, which an upgrade may have refitted since it gave its scores."""
    run = scored.pair_run if isinstance(scored, ClusterRun) else scored
    if not (run and run.is_upgraded and run.folder.exists()):
        return None
    if len(rows := run.records.rows_of(pair)) < 2:
        return None
    near = around(run, *rows.values()) if has_excerpts(run) else cached_candidates(run)
    return explain(near, model_of(scored), pair)


def cached_candidates(run: PairRun) -> Candidates:
    return _candidates(run, run.created_at)


@lru_cache(2)
def _candidates(run: PairRun, created_at: object) -> Candidates:
    """Loads a run's pairs.

    The time is in the key because a database that is made anew repeats its ids.
    """
    return load_candidates(run)
