"""Lists every graded pair, with its scores, its grades and the pattern that decided it."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mastering.engine.core.decisions import PAIR_COLUMNS
from mastering.engine.core.records import Records
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import Category, GradedComparison, Level

_SCORES = pa.array(map(str, range(101)))


def graded_table(records: Records, grading: Grading, levels: Sequence[Level]) -> pa.Table:
    """Makes a table with a column for each field of all levels, empty for another level's."""
    level, pairs = grading.level, grading.pairs
    results = pa.array([*(each.category.label for each in level.parsed), Category.FAIL.label])
    names = pa.array([*(each.name for each in level.parsed), None], pa.string())
    scores = dict(zip(map(_title, level.fields), grading.scores, strict=True))
    pattern, blank = (
        grading.pattern_of.astype(np.int64) % len(names),
        pa.nulls(len(pairs), pa.string()),
    )
    columns = [
        *records.names_of(pairs.left, pairs.right),
        pa.repeat(level.name, len(pairs)),
        results.take(pattern),
        names.take(pattern),
        grading.grades(),
        *(_SCORES.take(scores[x]) if x in scores else blank for x in _titles(levels)),
    ]
    return pa.table(columns, names=_header(levels))


def _header(levels: Sequence[Level]) -> list[str]:
    return [*PAIR_COLUMNS, "level", "result", "pattern", "grades", *_titles(levels)]


def _titles(levels: Sequence[Level]) -> list[str]:
    return [*dict.fromkeys(_title(field) for level in levels for field in level.fields)]


def _title(field: GradedComparison) -> str:
    return f"{field.title} ({field.compared_by})"
