"""Sets what each pattern of a level decides against the labels and the learner."""

from typing import NamedTuple

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import Pairs
from mastering.engine.graded.grading import NO_PATTERN, Grading
from mastering.engine.graded.rules import Category

UNMATCHED, NOT_COMPARED = "none", "not compared"


class Opinion(NamedTuple):
    """Holds the learner's scores and threshold."""

    pairs: Pairs
    scores: Floats
    threshold: float


class Tally(NamedTuple):
    pattern: str
    pairs: int
    matches: int
    distincts: int
    """These pairs are verified, as the matches are."""
    precision: float | None
    """This is the share of matches among them.

    It is None for groups, whose members may well be distinct.
    """
    disagreements: int | None


class Outcome:
    """Holds the level's pairs, and those that only a label or the learner has."""

    def __init__(
        self, grading: Grading, is_of_groups: bool, labels: Constraints, opinion: Opinion | None
    ) -> None:
        self._is_of_groups, self._labels, self._has_opinion = is_of_groups, labels, bool(opinion)
        theirs, scores, threshold = opinion or Opinion(Pairs.union([]), np.empty(0), 1)
        self.level = grading.level
        self.pairs = grading.pairs | labels.labelled | Pairs(theirs.keys[scores > threshold])
        self.names = [*(each.name for each in self.level.parsed), UNMATCHED, NOT_COMPARED]
        places = np.where(grading.pattern_of == NO_PATTERN, len(self.names) - 2, grading.pattern_of)
        at = grading.pairs.find(self.pairs)
        self.name_of: Ints = np.append(places, len(self.names) - 1)[at]
        self.scores: Floats = np.append(scores, np.nan)[theirs.find(self.pairs)]
        """These are the learner's scores, and NaN where it has none."""
        passes = np.append(grading.decided(Category.PASS), False)[at]
        self.disagree: Mask = ~passes & (self.scores > threshold)
        if not is_of_groups:
            self.disagree |= passes & (self.scores <= threshold)

    def tallies(self) -> list[Tally]:
        def counts(which: Ints | Mask | slice) -> list[int]:
            found: list[int] = np.bincount(self.name_of[which], minlength=len(self.names)).tolist()
            return found

        verified = (self.pairs.find(x) for x in (self._labels.matches, self._labels.distincts))
        columns = [counts(slice(None)), *map(counts, verified), counts(self.disagree)]
        return [
            Tally(
                name,
                pairs,
                yes,
                no,
                yes / (yes + no) if yes + no and not self._is_of_groups else None,
                disagreements if self._has_opinion else None,
            )
            for name, pairs, yes, no, disagreements in zip(self.names, *columns, strict=True)
        ]
