"""Scores by graded rules: pairs make groups, and are compared again inside them."""

from dataclasses import dataclass, replace

import numpy as np

from mastering.engine.backends.components import links_to, lowest_connected
from mastering.engine.backends.dataset import Dataset, Subset
from mastering.engine.backends.partitions import Partitions
from mastering.engine.clustering.closure import unscored_within
from mastering.engine.clustering.stage import Clusters, Components, Scores, cluster_records
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.graded.checking import working_levels
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import Category, GradedRules, Level
from mastering.engine.graded.values import Values
from mastering.engine.graded.windows import unlimited, unlimited_schema, window_pairs

SUSPECT_SCORE = 0.5
"""A pass scores 1 and a fail 0."""


@dataclass(frozen=True)
class Graded:
    gradings: dict[Level, Partitions[Grading]]
    group_of: Dataset[Ints] | None
    """With two levels, each record has the first record of its group by the first alone."""

    @property
    def last(self) -> Partitions[Grading]:
        return [*self.gradings.values()][-1]

    def scores(self) -> Scores:
        """Gives the scores to cluster by.

        A pass is only a suspect while the level above only suspects the pair.
        """

        def scored(own: Grading, is_inside: Mask) -> Scored:
            passes = own.decided(Category.PASS)
            in_doubt = passes | own.decided(Category.SUSPECT)
            return Scored(own.pairs, np.where(passes & is_inside, 1, SUSPECT_SCORE * in_doubt))

        inside = self.last.map(lambda own: np.ones(len(own.pairs), bool))
        if self.group_of:
            inside = _are_inside(self.last, self.group_of).persist()
        signed = self.last.join(inside, lambda own, is_inside: _signed(own, is_inside))
        return Scores(self.last.join(inside, scored).persist(), SUSPECT_SCORE, signed)

    def groups_around(self, first_of: Dataset[Ints]) -> Dataset[Ints]:
        """Joins the groups that a cluster has records in, so that every cluster is in one group."""
        if self.group_of is None:
            return first_of
        return lowest_connected(first_of, links_to(first_of).concat(links_to(self.group_of)))


def grade_records(
    values: Dataset[Values],
    rules: GradedRules,
    blocked: Partitions[Pairs] | None,
    progress: Progress = unwatched,
) -> Graded:
    """Grades the records.

    The pairs of a blocking model join those of the window keys, or stand in for them.
    """
    levels = working_levels(rules, values.schema)
    progress("Building window keys", 0)
    pairs = window_pairs(rules, values, part_of(progress, 0, 0.4))
    if blocked:
        pairs = values.spread(pairs.concat(blocked))
    return grade_levels(levels, values, pairs, part_of(progress, 0.4, 1))


def grade_levels(
    levels: tuple[Level, ...],
    values: Dataset[Values],
    pairs: Partitions[Pairs],
    progress: Progress = unwatched,
) -> Graded:
    gradings, group_of, layout = {}, None, values.layout
    if len(levels) == 2:
        first = gradings[levels[0]] = _grade(levels[0], values, pairs, progress)
        groups = _groups_by(first, values)
        group_of = groups.first_of
        kept = first.join(_are_inside(first, group_of), _inside_or_suspect)
        pairs = values.spread(kept.concat(groups.components.map(_pairs_inside)))
    pairs = pairs.map(lambda own: Pairs(own.keys[layout.may_pair(own)]))
    gradings[levels[-1]] = _grade(levels[-1], values, pairs, part_of(progress, 0.6, 1))
    return Graded(gradings, group_of)


def find_groups(
    values: Dataset[Values], rules: GradedRules, known: Partitions[Pairs], progress: Progress
) -> Graded:
    """Applies the first level alone: to its window keys' pairs, or else to those `known`."""
    pairs = window_pairs(rules, values)
    level = rules.levels[0]
    grading = _grade(level, values, pairs if pairs.total(len) else values.spread(known), progress)
    return Graded({level: grading}, _groups_by(grading, values).first_of)


def _grade(
    level: Level, values: Dataset[Values], pairs: Partitions[Pairs], progress: Progress
) -> Partitions[Grading]:
    def graded(held: Subset[Values], own: Pairs) -> Grading:
        return replace(Grading.of(level, held.values, own.among(held.rows)), pairs=own)

    progress(f"Grading pairs: {level.name}", 0)
    return values.fetch(pairs.map(Pairs.rows)).join(pairs, graded).persist()


def _groups_by(gradings: Partitions[Grading], values: Dataset[Values]) -> Clusters:
    """Clusters records into groups.

    What keeps two people apart does not keep them out of one household.
    """
    signed = gradings.map(_signed).persist()
    free = values.map(lambda own: unlimited(own.records))
    free = replace(free, layout=replace(free.layout, schema=unlimited_schema(free.schema)))
    return cluster_records(free, Scores(signed, SUSPECT_SCORE, signed), Decisions({}))


def _are_inside(gradings: Partitions[Grading], group_of: Dataset[Ints]) -> Partitions[Mask]:
    return group_of.at_ends(gradings.map(lambda own: own.pairs)).map(lambda x: x[0] == x[1])


def _inside_or_suspect(grading: Grading, is_inside: Mask) -> Pairs:
    return Pairs(grading.pairs.keys[is_inside | grading.decided(Category.SUSPECT)])


def _pairs_inside(groups: Components) -> Pairs:
    """Gives the pairs within groups.

    The seed is fixed, so that the rules alone say what the result is.
    """
    return unscored_within(groups.cluster_of, Pairs.union([]), seed=0).through(groups.rows)


def _signed(grading: Grading, counts: Mask | bool = True) -> Scored:
    """Gives passes 1 and fails -1, so that two sets join if more pairs pass than fail."""
    signed = grading.signs * counts
    return Scored(Pairs(grading.pairs.keys[signed != 0]), signed[signed != 0].astype(float))
