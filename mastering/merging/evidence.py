"""Gives the evidence for the matches of the current clusters.

It follows edits and labels at once.
"""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from labeling.clusters.queries import signed_decisions
from mastering.blocking.store import (
    load_blocked,
    load_candidate_pairs,
)
from mastering.engine.learning.stage import Learnt
from mastering.entities.models import ClusterRun
from mastering.entities.queries.standing import standing_result
from mastering.projects.services.engine import open_backend
from mastering.sources.prepared import stored_records


def evidence_of(run: ClusterRun) -> Iterator[pa.Table]:
    decisions, pair_run = signed_decisions(run.project), run.pair_run
    result = standing_result(run, decisions, with_rows=bool(run.matching.rules))
    if pair_run and pair_run.is_upgraded and pair_run.folder.exists():
        # The model knows the attributes by the names that they had.
        records = stored_records(run.records, open_backend())
        pairs = load_candidate_pairs(pair_run, records, load_blocked(pair_run, records))
        result = replace(result, learnt=Learnt(pairs, run.model, result.matches.clusters.scores))
    return result.evidence()
