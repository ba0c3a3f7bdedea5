"""Grades one pair in full, for trying rules out and for showing why they decided so."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import BETWEEN_VALUES, Records
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.core.values import gather
from mastering.engine.graded.grading import NO_PATTERN, Grading
from mastering.engine.graded.routines import Routine, Scorer
from mastering.engine.graded.rules import Category, Level
from mastering.engine.graded.values import Values
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.prepare import Prepared

_THE_PAIR = Pairs.of(np.array([0]), np.array([1]))
_MADE_FOR = {
    Routine.BUSNAME: Tag.COMPANY,
    Routine.GIVENNAME: Tag.GIVEN_NAME,
    Routine.POSTCODE: Tag.POSTAL_CODE,
    Routine.DATE: Tag.DATE,
}


@dataclass(frozen=True)
class GradedField:
    attribute: str
    routine: str
    left: str
    right: str
    """These are the values as the routine saw them."""
    score: int
    grade: str


@dataclass(frozen=True)
class GradedLevel:
    level: str
    fields: list[GradedField]
    result: str
    pattern: str | None
    note: str


def grade_pair(level: Level, originals: Records, prepared: Prepared) -> GradedLevel:
    """Grades the pair of the only two records."""
    values, fields = Values(prepared.usable(originals), prepared.records), []
    grading = Grading.of(level, values, _THE_PAIR)
    for field, (score,) in zip(level.fields, grading.scores.tolist(), strict=True):
        left, right = map(BETWEEN_VALUES.join, values.of_field(field).to_pylist())
        graded = (left, right, score, field.grade_of(score))
        fields.append(GradedField(field.title, field.compared_by, *graded))
    if grading.pattern_of[0] == NO_PATTERN:
        return GradedLevel(level.name, fields, Category.FAIL.label, None, "")
    pattern = level.parsed[grading.pattern_of[0]]
    return GradedLevel(level.name, fields, pattern.category.label, pattern.name, pattern.note)


def score_values(routine: Routine, left: str, right: str, schema: Schema) -> int:
    """Scores two values, once they are cleaned as the routine's usual values would be."""
    lookups, texts = Lookups(schema.lookups), pa.array([left, right])
    if not routine.scoring.reads_written:
        texts = clean(texts, _MADE_FOR.get(routine, Tag.TEXT), lookups)
    scorer = Scorer(routine, gather(np.arange(2), texts, 2), lookups)
    return int(scorer.scores(_THE_PAIR.left, _THE_PAIR.right)[0])
