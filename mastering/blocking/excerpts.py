"""Loads a few of a large run's pairs, with their records. They score as they do among all."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from mastering.blocking import store
from mastering.blocking.models import PairRun
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import weighs_tokens
from mastering.engine.core.arrays import Ints, distinct
from mastering.engine.core.pairs import Pairs, pair_keys
from mastering.engine.core.records import RecordRef
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.one_to_one import PASSES
from mastering.engine.learning.sampling import are_drawn, share_to_draw
from mastering.projects.sql import query_table


def has_excerpts(run: PairRun) -> bool:
    return not weighs_tokens(store.load_unsupervised(run).features)


def around(run: PairRun, one: int, other: int) -> Candidates:
    """Loads all the pairs and records that bear on the score of two records."""
    rows, key = np.array(sorted([one, other])), pair_keys(np.array([one]), np.array([other]))
    pairs, places = _where(run, f"pair = {key[0]:d}")
    in_blocking = bool(len(pairs))
    if any(source.one_per_cluster for source in run.records.schema.sources):
        for _ in range(PASSES):
            (pairs, places), reached = _touching(run, rows), len(rows)
            if len(rows := pairs.rows(rows)) == reached:
                break
    return _excerpt(run, places, rows, may_compare=not in_blocking)


class Pool:
    """Holds what the learner chooses questions from: a sample that keeps entities together."""

    def __init__(self, run: PairRun) -> None:
        pairs, scores = store.load_scores(run)
        alike, share = pairs.take(np.flatnonzero(scores > 0.5)), share_to_draw(len(pairs))
        nobody = np.empty(0, int)
        self._run, self._outsiders = run, set[RecordRef]()
        self._places = np.flatnonzero(are_drawn(pairs, alike, share, run.project.seed, nobody))
        self._drawn = self._latest = _excerpt(run, self._places, nobody, may_compare=True)

    def holding(self, refs: Collection[RecordRef]) -> Candidates:
        """Gives the sample with these records. It stays the same object until others are added."""
        rows = self._drawn.records.rows_of([*refs])
        outsiders = {ref for ref, row in zip(refs, rows, strict=True) if row < 0}
        if outsiders != self._outsiders:
            rows = np.array([*self._run.records.rows_of(outsiders).values()], int)
            places = distinct(np.append(self._places, _touching(self._run, rows)[1]))
            self._latest = _excerpt(self._run, places, rows, may_compare=True)
            self._outsiders = outsiders
        return self._latest


def _excerpt(run: PairRun, places: Ints, more_rows: Ints, *, may_compare: bool) -> Candidates:
    """Loads some pairs with their records.

    To compare further pairs, it must count how often each of its values occurs in all.
    """
    unsupervised, similarities = store.load_unsupervised(run), store.load_similarities(run, places)
    rows = similarities.pairs.rows(more_rows)
    records = run.records.cleaned(rows)
    index = RecordIndex(
        records, unsupervised.statistics, run.records.counts_of(records) if may_compare else {}
    )
    return Candidates(
        index, replace(similarities, pairs=similarities.pairs.among(rows)), unsupervised
    )


def _touching(run: PairRun, rows: Ints) -> tuple[Pairs, Ints]:
    condition = f"{store.LEFT_ROW} IN (FROM wanted) OR {store.RIGHT_ROW} IN (FROM wanted)"
    return _where(run, condition, wanted=pa.table({"row": rows}))


def _where(run: PairRun, condition: str, **tables: pa.Table) -> tuple[Pairs, Ints]:
    sql = f"SELECT pair, place FROM pairs WHERE {condition} ORDER BY place"
    found = query_table(sql, pairs=run.folder / store.PAIRS_FILE, **tables)
    return Pairs(found["pair"].to_numpy()), found["place"].to_numpy()
