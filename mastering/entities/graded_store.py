"""Stores what graded rules add to a cluster run: each level's scores, and each record's group."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.backends.shuffles import pairs_in_order
from mastering.engine.core.pairs import Pairs
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import Level
from mastering.engine.graded.stage import Graded
from mastering.entities.models import ClusterRun
from mastering.sources.table_files import write_plainly

GROUPS_FILE = "groups.parquet"


def save_graded(run: ClusterRun, graded: Graded | None, group_ids: pa.Array) -> None:
    groups = pa.table({"row": np.arange(len(group_ids)), "group_id": group_ids})
    pq.write_table(groups, run.folder / GROUPS_FILE, row_group_size=100_000)
    for place, gradings in enumerate(graded.gradings.values() if graded else ()):
        write_plainly(map(_table, pairs_in_order(gradings)), _grades_path(run, place))


def _table(grading: Grading) -> pa.Table:
    scores = {f"score_{field}": each for field, each in enumerate(grading.scores)}
    return pa.table({"pair": grading.pairs.keys, **scores})


def levels_of(run: ClusterRun) -> list[Level]:
    """Lists the levels that the run graded."""
    levels = run.matching.graded.levels if run.matching.graded else ()
    return [level for place, level in enumerate(levels) if _grades_path(run, place).exists()]


def load_gradings(run: ClusterRun) -> list[Grading]:
    gradings = []
    for place, level in enumerate(levels_of(run)):
        keys, *scores = map(np.asarray, pq.ParquetFile(_grades_path(run, place)).read().columns)
        gradings.append(Grading(level, Pairs(keys), np.array(scores)))
    return gradings


def _grades_path(run: ClusterRun, place: int) -> Path:
    return run.folder / f"grades-{place}.parquet"
