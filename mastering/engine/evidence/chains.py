"""Finds for every record the first link of its shortest chain to the record that is kept.

Links come as sets of records, in which each is linked with every other. So k records with one
email cost k entries, and not k squared pairs.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import coo_matrix

from mastering.engine.core.arrays import Ints, distinct, renumber
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs, directed_keys, split_keys


class LinkSets(NamedTuple):
    """Records that share a key are linked, all for one reason."""

    reason: str
    entries: Entries
    costs: Ints
    """Each entry has a cost, the same for one key. Whole numbers add up alike on every backend."""

    @classmethod
    def of_keys(cls, reason: str, entries: Entries, cost: int) -> Self:
        return cls(reason, entries, np.full(len(entries.rows), cost))

    @classmethod
    def of_classes(cls, reason: str, class_of: Ints, cost: int) -> Self:
        """Links the records of each class. A record in class -1 has no link."""
        rows = np.flatnonzero(class_of >= 0)
        return cls.of_keys(reason, Entries(rows, class_of[rows]), cost)

    @classmethod
    def of_pairs(cls, reason: str, pairs: Pairs, costs: Ints | int) -> Self:
        entries = Entries(np.append(pairs.left, pairs.right), np.tile(pairs.keys, 2))
        return cls(reason, entries, np.tile(np.broadcast_to(costs, len(pairs)), 2))


class FirstLinks(NamedTuple):
    """Holds a link for each record that is not kept, in the order of the records."""

    rows: Ints
    linked_to: Ints
    """This is the next record on the way to the one that is kept."""
    kinds: Ints
    """These are places in the list of links."""


def first_links(keeper_of: Ints, links: Sequence[LinkSets]) -> FirstLinks:
    """Finds each record's first link toward its keeper.

    The links must connect each record with its keeper. Any between two clusters are ignored.
    """
    from scipy.sparse.csgraph import dijkstra  # slow to import, and most runs need no evidence

    rows, set_of, kinds, costs = _sets_within(keeper_of, links)
    size, sets = len(keeper_of), int(set_of.max(initial=-1)) + 1
    if not sets:
        return FirstLinks(rows, rows, kinds)
    # Each set is a node of its own, so a link is crossed in two halves.
    graph = coo_matrix((costs / 2, (rows, size + set_of)), (size + sets, size + sets))
    distances = dijkstra(graph, directed=False, indices=distinct(keeper_of[rows]), min_only=True)
    # SciPy breaks ties as its heap happens to, so the links are chosen here from the distances.
    nearest = rows[_lowest_of_each(set_of, distances[rows], rows)][set_of]
    chosen = _lowest_of_each(rows, distances[nearest] + costs, nearest, kinds)
    chosen = chosen[keeper_of[rows[chosen]] != rows[chosen]]
    return FirstLinks(rows[chosen], nearest[chosen], kinds[chosen])


def _sets_within(keeper_of: Ints, links: Sequence[LinkSets]) -> tuple[Ints, Ints, Ints, Ints]:
    """Gives each member of each set once, with the set's number, kind and cost."""
    kinds: Ints = np.repeat(np.arange(len(links)), [len(each.costs) for each in links])
    rows, keys = Entries.concat(each.entries for each in links)
    costs = np.concatenate([each.costs for each in links])
    is_merged = (np.bincount(keeper_of) > 1)[keeper_of[rows]]
    rows, keys, kinds, costs = (each[is_merged] for each in (rows, keys, kinds, costs))
    keys = renumber(directed_keys(kinds, renumber(keys)))
    set_of = renumber(directed_keys(keeper_of[rows], keys))
    members, once = np.unique(directed_keys(rows, set_of), return_index=True)
    return *split_keys(members), kinds[once], costs[once]


def _lowest_of_each(group_of: Ints, *measures: np.ndarray) -> Ints:
    """Gives the position of each group's lowest item, by the first measure and then the next."""
    order: Ints = np.lexsort((*measures[::-1], group_of))
    return order[np.flatnonzero(np.diff(group_of[order], prepend=-1))]
