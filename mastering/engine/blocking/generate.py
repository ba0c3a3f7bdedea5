"""Generates the pairs of a blocking model, within its budget."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from mastering.engine.blocking.block_sizes import largest_blocks
from mastering.engine.blocking.blocker import Blocker, Finds
from mastering.engine.blocking.hashed_keys import HashedKeys
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, ranges, slices_by_cost
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs, pair_keys, split_keys
from mastering.engine.core.progress import Progress, part_of, unwatched

_BATCH_PAIRS = 100_000


class OverBudgetError(InputError):
    """Reports that a model found more pairs than its budget, and the clause that found the most."""

    def __init__(self, model: BlockingModel, clause: int, remedy: str, block: str = "") -> None:
        super().__init__(model, clause, remedy, block)  # so that a worker can pickle it
        self._budget, self._remedy = model.pair_budget, remedy
        self.cause = f"Clause {clause + 1} ({model.clauses[clause]}) found the most."
        if block:
            self.cause += f" Its largest block has {block}."

    def __str__(self) -> str:
        return (
            f"The model passed its budget of {self._budget:,} pairs, so it was stopped. "
            f"{self.cause} {self._remedy}, or raise the budget."
        )


def pairs_of_records(finds: Finds, leader_of: Ints) -> Iterator[tuple[Pairs, Ints]]:
    """Spells out the groups of identical records, and yields batches of pairs and their clauses."""
    members = np.argsort(leader_of, kind="stable")
    sizes = np.bincount(leader_of, minlength=len(members))
    starts = np.cumsum(sizes) - sizes
    keys, clauses = finds.take(np.flatnonzero(finds.clauses))
    for part in slices_by_cost(sizes[split_keys(keys)[0]], _BATCH_PAIRS):
        left, right = split_keys(keys[part])
        pair, places = ranges(starts[left], sizes[left])
        runs = (starts[right[pair]], sizes[right[pair]], clauses[part][pair])
        yield from _with_runs(members, places, *runs)
    places = np.arange(len(members))
    later = (starts + sizes)[leader_of[members]] - places - 1
    yield from _with_runs(members, places, places + 1, later, np.zeros_like(places))


def _with_runs(
    members: Ints, places: Ints, starts: Ints, counts: Ints, clauses: Ints
) -> Iterator[tuple[Pairs, Ints]]:
    """Pairs the member at each place with a run of other members."""
    for batch in slices_by_cost(counts, _BATCH_PAIRS):
        run, others = ranges(starts[batch], counts[batch])
        keys = pair_keys(members[places[batch][run]], members[others])
        order = np.argsort(keys)
        yield Pairs(keys[order]), clauses[batch][run][order]


def generate_pairs(
    blocker: Blocker, progress: Progress = unwatched, task: int = 0, tasks: int = 1
) -> Finds:
    """Gives the pairs of the groups' leaders, or one task's share of them."""
    parts, count = [], int((blocker.group_sizes == 0).sum())
    for finds in blocker.all_pairs(progress, task, tasks):
        parts.append(finds)
        count += len(finds.keys)
        if count > blocker.model.pair_budget:
            raise _over_budget(blocker, parts)
    return Finds(*map(np.concatenate, zip(*parts, strict=True)))


def pairs_around(
    index: RecordIndex, leader_of: Ints, model: BlockingModel, rows: Ints, progress: Progress
) -> Finds:
    """Searches from some records, and then from the partners that they found.

    A record need not be among the nearest of its own nearest, and a pair's score may depend on
    the other pairs of both its records.
    """
    near: Ints = np.arange(len(leader_of))
    rows = rows[leader_of[rows] == rows]
    if model.is_by_keys:  # keys owe nothing to other records, so the others are left out
        keys = [tuple(clause.keys) for clause in model.clauses]
        near = HashedKeys.of_terms(index, {*chain(*keys)}, portable=False).rows_sharing(keys, rows)
        near = near[leader_of[near] == near]
        index, leader_of = RecordIndex(index.records.take(near)), np.arange(len(near))
        rows = np.flatnonzero(np.isin(near, rows))
    if not len(rows):
        return Finds.concat([])
    blocker = Blocker(index, model, part_of(progress, 0, 0.6), leader_of)
    clauses = range(len(model.clauses))
    found = blocker.pairs_from(rows, clauses, part_of(progress, 0.6, 0.8))
    partners = np.setdiff1d(Pairs(found.keys).rows(), rows, assume_unique=True)
    found = Finds.concat([found, blocker.pairs_from(partners, clauses, part_of(progress, 0.8, 1))])
    return Finds(Pairs(found.keys).through(near).keys, found.clauses)


def _over_budget(blocker: Blocker, parts: list[Finds]) -> OverBudgetError:
    model = blocker.model
    number = int(np.sum([part.counts(len(model.clauses)) for part in parts], axis=0).argmax())
    if model.clauses[number].nearest or not (blocks := largest_blocks(blocker, number, 1)):
        return OverBudgetError(model, number, "Ask for fewer neighbours")
    remedy = "Mark the value as bad" if blocks[0].causes else "Tighten a term"
    return OverBudgetError(model, number, f"{remedy}, add a term to the clause", str(blocks[0]))
