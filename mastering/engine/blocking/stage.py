"""Finds the pairs that are worth comparing."""

from typing import NamedTuple

import numpy as np

from mastering.engine.backends.components import links_to
from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions
from mastering.engine.backends.shuffles import by_left_record, coalesced, over_equal_keys
from mastering.engine.blocking.blocker import Blocker, Finds
from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.generate import generate_pairs, pairs_around
from mastering.engine.blocking.grouping import leaders_for
from mastering.engine.blocking.key_join import join_on_keys, past_budget
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.nearest_join import can_join, join_on_tokens
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.stage import Indexed, index_records
from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import Listed, Pairs, Scored
from mastering.engine.core.progress import Progress, part_of, unwatched


class Blocked(NamedTuple):
    finds: Partitions[Finds]
    """These are the pairs to score, by their left records, with the clauses that found them."""
    leader_of: Dataset[Ints] | None
    """Where identical records are grouped, a pair is of two leaders, or a leader and a member."""

    @property
    def pairs(self) -> Partitions[Pairs]:
        return self.finds.map(lambda own: Pairs(own.keys))

    def counts(self, clauses: int) -> list[int]:
        """Counts the pairs of records that these stand for: all, and then each clause's."""
        if (leader_of := self.leader_of) is None:
            return _counts(self.finds, clauses)
        ones = leader_of.partitions.map(lambda own: (own, np.ones(len(own), np.int64)))
        sizes = leader_of.beside(over_equal_keys(ones, np.add)).persist()

        def weighed(own: Finds, ends: Ints) -> list[int]:
            weights = ends[0] * ends[1] * (own.clauses != 0)
            return [weights.sum(), *(weights @ (own.clauses >> n & 1) for n in range(clauses))]

        between = self.finds.join(sizes.at_ends(self.pairs), weighed).collect()
        total, *by_clause = np.sum(between, axis=0).tolist()
        return [total + sizes.partitions.total(lambda x: int((x - 1).sum())) // 2, *by_clause]


def find_pairs(
    records: Dataset[RecordIndex],
    model: BlockingModel,
    progress: Progress = unwatched,
    only_from: Ints | None = None,
) -> Blocked:
    """Finds all the pairs, or else those around the rows `only_from`, which must be in order."""
    check_model(model, records.schema)
    progress("Finding pairs", 0)
    leader_of = leaders_for(model, records.map(lambda index: index.records))
    beyond_keys = [x for x in model.clauses if tuple(x.keys) != x.terms and not can_join(x)]
    if records.is_split and not beyond_keys and only_from is None:
        finds = _join(records, leader_of, model)
    else:
        cause = beyond_keys and f"Blocking by {beyond_keys[0]} looks beyond equal keys"
        tasks = records.tasks_holding_all(cause) if cause else 1
        finds = _search(records, leader_of, model, only_from, tasks, progress)
    # Clauses find the same pairs. They are counted once before the partitions are sized.
    finds = by_left_record(finds, finds.count)
    if model.group_identical:
        members = links_to(leader_of)
        finds = finds.concat(members.map(lambda x: Finds(x.keys, np.zeros(len(x), np.int32))))
    finds = records.spread(finds)
    total, *by_clause = _counts(finds, len(model.clauses))
    if total > model.pair_budget:
        raise past_budget(model, by_clause)
    return Blocked(finds, leader_of if model.group_identical else None)


def with_clauses(scored: Partitions[Scored], finds: Partitions[Finds] | None) -> Partitions[Listed]:
    """Lists scored pairs with the clauses that found them. Others than `finds` have none."""

    def listed(own: Scored, found: Finds) -> Listed:
        return Listed(own.keys, found.clauses_of(own.keys).astype(np.int32), own.scores)

    if finds is None:
        return scored.map(lambda own: listed(own, Finds.concat([])))
    return by_left_record(scored, finds.count).join(finds, listed)


def _join(
    records: Dataset[RecordIndex], leader_of: Dataset[Ints], model: BlockingModel
) -> Partitions[Finds]:
    """Finds pairs by bringing together the records that share a key or a rare token."""
    if not any(clause.nearest for clause in model.clauses):
        return join_on_keys(records, leader_of, model)
    if not isinstance(records, Indexed):
        records = index_records(records.map(lambda index: index.records))
    neighbours = join_on_tokens(records, leader_of, model)
    if all(clause.nearest for clause in model.clauses):
        return neighbours
    return neighbours.concat(join_on_keys(records, leader_of, model))


def _search(
    records: Dataset[RecordIndex],
    leader_of: Dataset[Ints],
    model: BlockingModel,
    only_from: Ints | None,
    tasks: int,
    progress: Progress,
) -> Partitions[Finds]:
    """Finds pairs in tasks that each hold all the records, and search from a share of them."""
    watched = records.backend.watching(progress)

    def search(task: int, both: tuple[RecordIndex, Ints]) -> Finds:
        if only_from is not None:
            return pairs_around(*both, model, only_from[task::tasks], watched)
        blocker = Blocker(both[0], model, part_of(watched, 0, 0.4), leader_of=both[1])
        return generate_pairs(blocker, part_of(watched, 0.4, 1), task, tasks)

    everyone = coalesced(records.partitions, tasks).zip(coalesced(leader_of.partitions, tasks))
    return everyone.map_indexed(search)


def _counts(finds: Partitions[Finds], clauses: int) -> list[int]:
    counts = finds.map(lambda own: [len(own.keys), *own.counts(clauses)]).collect()
    totals: list[int] = np.sum(counts, axis=0).tolist()
    return totals
