"""Sets what each pattern of a level decides against the labels and the learner."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.backends.dataset import Subset
from mastering.engine.backends.partitions import Partitions
from mastering.engine.backends.shuffles import by_left_record, hash_partitions
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.graded.grading import NO_PATTERN, Grading
from mastering.engine.graded.rules import Category, Level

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
        self._labels, self._has_opinion = labels, bool(opinion)
        theirs, scores, threshold = opinion or Opinion(Pairs.union([]), np.empty(0), 1)
        self.level = grading.level
        self.pairs = grading.pairs | labels.labelled | Pairs(theirs.keys[scores > threshold])
        self.names = pattern_names(self.level)
        places = np.where(grading.pattern_of == NO_PATTERN, len(self.names) - 2, grading.pattern_of)
        at = grading.pairs.find(self.pairs)
        self.name_of: Ints = np.append(places, len(self.names) - 1)[at]
        self.scores: Floats = np.append(scores, np.nan)[theirs.find(self.pairs)]
        """These are the learner's scores, and NaN where it has none."""
        passes = np.append(grading.decided(Category.PASS), False)[at]
        self.disagree: Mask = ~passes & (self.scores > threshold)
        if not is_of_groups:
            self.disagree |= passes & (self.scores <= threshold)

    def listed(self) -> tuple[Ints, pa.Table]:
        """Gives the pairs' keys, and a row for each."""
        columns = {"pair": self.pairs.keys, "pattern": self.name_of, "disagrees": self.disagree}
        return self.pairs.keys, pa.table(
            columns | {"score": pa.array(self.scores, from_pandas=True)}
        )

    def tallies(self) -> list[Tally]:
        """Counts its own pairs, and leaves the precision to `tallies_over`."""

        def counts(which: Ints | Mask | slice) -> list[int]:
            found: list[int] = np.bincount(self.name_of[which], minlength=len(self.names)).tolist()
            return found

        verified = (self.pairs.find(x) for x in (self._labels.matches, self._labels.distincts))
        columns = [counts(slice(None)), *map(counts, verified), counts(self.disagree)]
        return [
            Tally(name, pairs, yes, no, None, disagreements if self._has_opinion else None)
            for name, pairs, yes, no, disagreements in zip(self.names, *columns, strict=True)
        ]


def outcomes_of(
    gradings: Partitions[Grading],
    is_of_groups: bool,
    labels: Subset[Constraints],
    opinion: tuple[Partitions[Scored], float] | None,
) -> Partitions[Outcome]:
    """Gives an outcome for each share of the pairs. `opinion` has the scores and the threshold."""
    count, (rows, constraints) = gradings.count, labels
    threshold = opinion[1] if opinion else 1

    def outcome(index: int, both: tuple[Grading, Scored | None]) -> Outcome:
        def own(pairs: Pairs) -> Pairs:
            every = pairs.through(rows)
            return Pairs(every.keys[hash_partitions(every.left, count) == index])

        said = replace(
            constraints, matches=own(constraints.matches), distincts=own(constraints.distincts)
        )
        theirs = None if both[1] is None else Opinion(*both[1], threshold)
        return Outcome(both[0], is_of_groups, said, theirs)

    gradings = by_left_record(gradings, count)
    scores = by_left_record(opinion[0], count) if opinion else gradings.map(lambda _: None)
    return gradings.zip(scores).map_indexed(outcome)


def tallies_over(outcomes: Partitions[Outcome], is_of_groups: bool) -> list[Tally]:
    def added(own: Sequence[Tally]) -> Tally:
        names, pairs, matches, distincts, _, disagreements = zip(*own, strict=True)
        yes, no = sum(matches), sum(distincts)
        precision = yes / (yes + no) if yes + no and not is_of_groups else None
        against = None if disagreements[0] is None else sum(disagreements)
        return Tally(names[0], sum(pairs), yes, no, precision, against)

    return [added(each) for each in zip(*outcomes.map(Outcome.tallies).collect(), strict=True)]


def pattern_names(level: Level) -> list[str]:
    return [*(each.name for each in level.parsed), UNMATCHED, NOT_COMPARED]
