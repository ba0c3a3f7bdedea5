"""From graded pairs to groups, and to the pairs that the second level compares inside them."""

from dataclasses import dataclass

import numpy as np

from mastering.engine.clustering.closure import unscored_within
from mastering.engine.clustering.cluster import cluster
from mastering.engine.core.arrays import Floats, Ints, Mask, renumber
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import Category, Level
from mastering.engine.graded.values import Values
from mastering.engine.graded.windows import unlimited

SUSPECT_SCORE = 0.5
"""A pass scores 1 and a fail 0."""


@dataclass(frozen=True)
class Graded:
    gradings: tuple[Grading, ...]
    """For each level."""
    group_of: Ints | None
    """By the first level alone, if there are two."""

    @property
    def last(self) -> Grading:
        return self.gradings[-1]

    @property
    def _is_inside(self) -> Mask:
        pairs = self.last.pairs
        return np.ones(len(pairs), bool) if self.group_of is None else pairs.share(self.group_of)

    @property
    def scores(self) -> Floats:
        """A pass is only a suspect while the level above only suspects the pair."""
        passes = self.last.decided(Category.PASS)
        in_doubt = passes | self.last.decided(Category.SUSPECT)
        return np.where(passes & self._is_inside, 1, SUSPECT_SCORE * in_doubt)

    @property
    def ballots(self) -> tuple[Pairs, Floats]:
        return _cast(self.last.pairs, self.last.votes * self._is_inside)


def grade_levels(
    levels: tuple[Level, ...], values: Values, pairs: Pairs, progress: Progress = unwatched
) -> Graded:
    records, gradings, group_of = values.records, [], None
    if len(levels) == 2:
        progress(f"Grading pairs: {levels[0].name}", 0)
        first = Grading.of(levels[0], values, pairs)
        gradings, group_of = [first], groups_by(first, records)
        pairs = Pairs(pairs.keys[pairs.share(group_of) | first.decided(Category.SUSPECT)])
        # A fixed seed, so that the rules alone say what the result is.
        pairs |= unscored_within(group_of, pairs, seed=0)
    progress(f"Grading pairs: {levels[-1].name}", 0.6)
    pairs = Pairs(pairs.keys[records.may_pair(pairs.left, pairs.right)])
    return Graded((*gradings, Grading.of(levels[-1], values, pairs)), group_of)


def groups_by(grading: Grading, records: Records) -> Ints:
    """What keeps two people apart does not keep them out of one household."""
    free = unlimited(records)
    ballots = _cast(grading.pairs, grading.votes)
    return cluster(free, *ballots, Decisions({}).among(free), threshold=0).cluster_of


def around(group_of: Ints, cluster_of: Ints) -> Ints:
    """Groups that an entity has records in become one, so that every entity is in one group."""
    rows = np.arange(len(group_of))
    firsts = (np.unique(each, return_index=True)[1][each] for each in (group_of, cluster_of))
    return renumber(Pairs.union(Pairs.of(rows, each) for each in firsts).components(len(rows)))


def _cast(pairs: Pairs, votes: Ints) -> tuple[Pairs, Floats]:
    """At a threshold of 0, two sets of records join if more pairs between them pass than fail."""
    return Pairs(pairs.keys[votes != 0]), votes[votes != 0].astype(float)
