from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from django.http import Http404

from mastering.blocking.models import PairRun
from mastering.blocking.queries import clause_numbers
from mastering.blocking.store import load_finds, load_leaders
from mastering.engine.blocking.generate import pairs_of_records
from mastering.engine.core.decisions import PAIR_COLUMNS
from mastering.engine.core.writing import Rows
from mastering.projects.downloads import Export
from mastering.projects.models import Project


def _run_or_404(project: Project) -> PairRun:
    run = PairRun.current(project)
    if run is None:
        raise Http404("There are no pairs yet. Generate them first.")
    return run


def _pair_rows(project: Project) -> Rows:
    run = _run_or_404(project)
    return Rows((*PAIR_COLUMNS, "clauses"), _every_pair(run), run.pair_count)


def _every_pair(run: PairRun) -> Iterator[list[pa.Array]]:
    records = run.records.names()
    for pairs, clauses in pairs_of_records(load_finds(run), load_leaders(run)):
        kinds, kind_of = np.unique(clauses, return_inverse=True)
        texts = [" ".join(map(str, clause_numbers(bits))) or "grouped" for bits in kinds.tolist()]
        yield [
            *records.names_of(pairs.left, pairs.right),
            pa.array(texts, pa.string()).take(kind_of),
        ]


PAIRS_EXPORT = Export(
    "pairs", "The pairs that blocking found, and by which clauses.", _pair_rows, _run_or_404
)
