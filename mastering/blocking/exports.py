from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from django.http import Http404

from mastering.blocking.models import PairRun
from mastering.blocking.queries import clause_numbers
from mastering.blocking.store import load_finds, load_leaders
from mastering.engine.blocking.generate import pairs_of_records
from mastering.engine.clustering.review import SCORE_DECIMALS
from mastering.engine.core.decisions import PAIR_COLUMNS
from mastering.engine.core.pairs import Pairs, Scored, pair_keys
from mastering.engine.core.writing import Rows
from mastering.projects.models import Project


def pair_run_or_404(project: Project) -> PairRun:
    run = PairRun.current(project)
    if run is None:
        raise Http404("There are no pairs yet. Generate them first.")
    return run


def pair_rows(run: PairRun, scored: Scored) -> Rows:
    return Rows((*PAIR_COLUMNS, "clauses", "score"), _every_pair(run, scored), run.pair_count)


def _every_pair(run: PairRun, scored: Scored) -> Iterator[list[pa.Array]]:
    records, leader_of = run.records.names(), load_leaders(run)
    for pairs, clauses in pairs_of_records(load_finds(run), leader_of):
        kinds, kind_of = np.unique(clauses, return_inverse=True)
        texts = [" ".join(map(str, clause_numbers(bits))) or "grouped" for bits in kinds.tolist()]
        # Only the first of some identical records is scored, and among them there is no doubt.
        at = scored.pairs.find(Pairs(pair_keys(leader_of[pairs.left], leader_of[pairs.right])))
        scores = np.ones(len(at))
        scores[at >= 0] = scored.scores[at[at >= 0]]
        yield [
            *records.names_of(pairs.left, pairs.right),
            pa.array(texts, pa.string()).take(kind_of),
            pa.array(scores.round(SCORE_DECIMALS)).cast(pa.string()),
        ]
