"""Stores what graded rules add to a cluster run: each level's scores, and each record's group."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions
from mastering.engine.backends.shuffles import pairs_in_order
from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import Level
from mastering.engine.graded.stage import Graded
from mastering.entities.models import ClusterRun
from mastering.sources.layers import Layers
from mastering.sources.prepared import pieces_of
from mastering.sources.table_files import size_of, write_plainly

GROUPS_FILE = "groups.parquet"
_ROWS_A_GROUP = 100_000
_PAIRS_A_GROUP = 2**20


def save_graded(run: ClusterRun, graded: Graded | None, group_ids: pa.Array) -> None:
    groups = pa.table({"row": np.arange(len(group_ids)), "group_id": group_ids})
    pq.write_table(groups, run.folder / GROUPS_FILE, row_group_size=_ROWS_A_GROUP)
    for place, gradings in enumerate(graded.gradings.values() if graded else ()):
        write_plainly(
            map(_table, pairs_in_order(gradings)), _grades_path(run, place), _PAIRS_A_GROUP
        )


def _table(grading: Grading) -> pa.Table:
    scores = {f"score_{field}": each for field, each in enumerate(grading.scores)}
    return pa.table({"pair": grading.pairs.keys, **scores})


def levels_of(run: ClusterRun) -> list[Level]:
    """Lists the levels that the run graded."""
    levels = run.matching.graded.levels if run.matching.graded else ()
    return [level for place, level in enumerate(levels) if _grades_path(run, place).exists()]


def load_gradings(run: ClusterRun) -> list[Grading]:
    return [_load(run, place, level, None) for place, level in enumerate(levels_of(run))]


def stored_gradings(run: ClusterRun, records: Dataset[Records]) -> dict[Level, Partitions[Grading]]:
    """Loads each level's gradings. `records` are the run's own, on any backend."""
    gradings = {}
    for place, level in enumerate(levels_of(run)):
        size = size_of(_grades_path(run, place))
        pieces = pieces_of(size, records.partitions_for(size))
        gradings[level] = records.backend.distribute(_load(run, place, level, x) for x in pieces)
    return gradings


def _load(run: ClusterRun, place: int, level: Level, rows: Ints | None) -> Grading:
    file = Layers(_grades_path(run, place), _PAIRS_A_GROUP)
    keys, *scores = map(np.asarray, file.read(file.columns, rows))
    return Grading(level, Pairs(keys), np.array(scores))


def load_group_ids(run: ClusterRun, rows: Ints | None) -> pa.Array:
    """Reads them as the run made them, with no edits."""
    return Layers(run.folder / GROUPS_FILE, _ROWS_A_GROUP).read(["group_id"], rows)[0]


def _grades_path(run: ClusterRun, place: int) -> Path:
    return run.folder / f"grades-{place}.parquet"
