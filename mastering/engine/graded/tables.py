"""Every graded pair as a table: its scores, its grades and the pattern that decided it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from mastering.engine.core.records import Records
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import Category, Field
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.engine.writing import Rows

_BATCH_PAIRS = 100_000
_SCORES = pa.array(map(str, range(101)))


def graded_pairs(records: Records, gradings: Sequence[Grading]) -> Rows:
    """A row for each pair and level. A score's column is empty on a level without that field."""
    scored = [*dict.fromkeys(_title(x) for each in gradings for x in each.level.fields)]
    header = [*PAIR_COLUMNS, "level", "result", "pattern", "grades", *scored]
    batches = (batch for each in gradings for batch in _batches(records, each, scored))
    return Rows(header, batches, sum(len(each.pairs) for each in gradings))


def _title(field: Field) -> str:
    return f"{field.title} ({field.compared_by})"


def _batches(records: Records, grading: Grading, scored: list[str]) -> Iterator[list[pa.Array]]:
    level, grades = grading.level, grading.grades()
    results = pa.array([*(each.category.label for each in level.parsed), Category.FAIL.label])
    names = pa.array([*(each.name for each in level.parsed), None], pa.string())
    scores = dict(zip(map(_title, level.fields), grading.scores, strict=True))
    for start in range(0, len(grading.pairs), _BATCH_PAIRS):
        part = slice(start, start + _BATCH_PAIRS)
        ends = grading.pairs.left[part], grading.pairs.right[part]
        pattern = grading.pattern_of[part].astype(np.int64) % len(names)
        blank = pa.nulls(len(pattern), pa.string())
        yield [
            *(column.take(rows) for rows in ends for column in (records.sources, records.ids)),
            pa.repeat(level.name, len(pattern)),
            results.take(pattern),
            names.take(pattern),
            grades[part],
            *(_SCORES.take(scores[x][part]) if x in scores else blank for x in scored),
        ]
