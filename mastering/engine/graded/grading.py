"""Scores and grades pairs on one level's fields, and finds the pattern that decides each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.threads import in_threads
from mastering.engine.graded.rules import GRADES, Category, Level
from mastering.engine.graded.values import Values

NO_PATTERN = -1
_GRADE_BITS = 3


@dataclass(frozen=True)
class Grading:
    level: Level
    pairs: Pairs
    scores: Ints
    """There is a row for each field, with a score for each pair."""

    @classmethod
    def of(cls, level: Level, values: Values, pairs: Pairs) -> "Grading":
        scorers, left, right = [*map(values.scorer, level.fields)], pairs.left, pairs.right
        scores = in_threads(lambda scorer: scorer.scores(left, right), scorers)
        return cls(level, pairs, np.array([*scores]))

    @classmethod
    def concat(cls, parts: Sequence["Grading"]) -> "Grading":
        """Takes at least one part. No pair may be in two."""
        keys, scores = np.concatenate([x.keys for x in parts]), np.hstack([x.scores for x in parts])
        return cls(parts[0].level, Pairs(keys), scores).take(np.argsort(keys, kind="stable"))

    @property
    def keys(self) -> Ints:
        return self.pairs.keys

    def take(self, positions: Ints) -> "Grading":
        return Grading(self.level, self.pairs.take(positions), self.scores[:, positions])

    def among(self, rows: Ints) -> "Grading":
        pairs, kept = self.pairs.located_among(rows)
        return self if pairs is self.pairs else Grading(self.level, pairs, self.scores[:, kept])

    @cached_property
    def _kinds(self) -> tuple[Ints, Ints]:
        """Gives the distinct rows of grades, as places in `GRADES`, and the one of each pair."""
        packed = np.zeros(len(self.pairs), np.int64)
        shifts = _GRADE_BITS * np.arange(len(self.level.fields))
        for field, scores, shift in zip(self.level.fields, self.scores, shifts, strict=True):
            places = np.array([GRADES.index(field.grade_of(score)) for score in range(101)])
            packed |= (places << shift)[scores]
        encoded = pa.array(packed).dictionary_encode()
        kinds = encoded.dictionary.to_numpy() >> shifts[:, None] & (1 << _GRADE_BITS) - 1
        return kinds, encoded.indices.to_numpy()

    @cached_property
    def pattern_of(self) -> Ints:
        """Gives each pair the place of the first pattern that fits, or `NO_PATTERN`."""
        kinds, kind_of = self._kinds
        deciding = np.full(kinds.shape[1], NO_PATTERN, np.int16)
        for place, pattern in reversed([*enumerate(self.level.parsed)]):
            fitting = (np.array([grade in each for grade in GRADES]) for each in pattern.grades)
            deciding[np.all([*map(np.take, fitting, kinds)], axis=0)] = place
        return deciding[kind_of]

    def grades(self) -> pa.Array:
        """Gives a letter for each field, as one text for each pair."""
        kinds, kind_of = self._kinds
        texts = ["".join(GRADES[place] for place in kind) for kind in kinds.T.tolist()]
        return pa.array(texts, pa.string()).take(kind_of)

    def decided(self, category: Category) -> Mask:
        """Marks the pairs that a pattern of this category decides.

        A pair that fits no pattern is in none.
        """
        return np.array([*(x.category is category for x in self.level.parsed), False])[
            self.pattern_of
        ]

    @cached_property
    def signs(self) -> Ints:
        """Gives 1 for a pass pattern, -1 for a fail pattern and 0 for any other pair."""
        return self.decided(Category.PASS).astype(np.int8) - self.decided(Category.FAIL)
