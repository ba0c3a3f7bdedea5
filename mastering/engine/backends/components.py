"""Finds the connected components of links, and makes partitions that hold whole components."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import MEMORY_A_BYTE, Addressed, Partitions
from mastering.engine.backends.shuffles import (
    PairRows,
    Rows,
    coalesced,
    concatenated,
    exchange,
    hash_partitions,
    sent,
)
from mastering.engine.core.arrays import Ints, distinct, first_positions
from mastering.engine.core.pairs import Pairs, directed_keys, split_keys

_MEMORY_A_LINK = 50


def lowest_connected(records: Dataset[Any], links: Partitions[Pairs]) -> Dataset[Ints]:
    """Gives each record the lowest row that the links connect it to.

    One task does it if the links fit its memory. Otherwise each partition is given the links of its
    records, and replaces them with links to the lowest record that they reach. After a few rounds
    every component is a star around its lowest record.
    """
    layout = records.layout
    links = links.persist()
    memory = _MEMORY_A_LINK * (layout.size + links.total(len))
    if not records.is_split or memory <= records.backend.partition_bytes * MEMORY_A_BYTE:
        whole = coalesced(links).map(lambda own: first_positions(own.components(layout.size)))
        by_owner = whole.map(lambda own: enumerate(np.split(own, layout.edges[1:-1])))
        return records.beside(by_owner.shuffle(layout.count).map(concatenated))

    def to_both_ends(own: Pairs) -> tuple[Pairs, Ints]:
        return Pairs(np.tile(own.keys, 2)), layout.partition_of(np.append(own.left, own.right))

    def centres(rows: Ints, stars: Pairs) -> Ints:
        is_own, lowest = (rows[0] <= stars.right) & (stars.right <= rows[-1]), rows.copy()
        lowest[stars.right[is_own] - rows[0]] = stars.left[is_own]
        return lowest

    while True:
        seen = exchange(links.map(to_both_ends), layout.count)
        if all(seen.map(_are_stars).collect()):
            return records.beside(seen).map_with_rows(centres).persist()
        links = seen.map(_as_stars)


def links_to(first_of: Dataset[Ints]) -> Partitions[Pairs]:
    """Links each record to the first of its group."""
    return first_of.map_with_rows(lambda x, own: Pairs.of(own[own != x], x[own != x])).partitions


def _are_stars(links: Pairs) -> bool:
    """Tells whether no record has two lower neighbours, or a lower and a higher one."""
    return len(links.rows()) == len(links) + np.count_nonzero(np.diff(links.left, prepend=-1))


def _as_stars(links: Pairs) -> Pairs:
    if not len(links):
        return links
    rows = links.rows()
    lowest = rows[first_positions(links.among(rows).components(len(rows)))]
    return Pairs(np.sort(directed_keys(lowest, rows)[lowest != rows]))


@dataclass(frozen=True)
class Grouping:
    """Divides the records anew into partitions, none empty, that keep each group whole."""

    partition_of: Dataset[Ints]
    count: int

    @classmethod
    def by_links(cls, records: Dataset[Any], links: Partitions[Pairs], count: int) -> Self:
        """Takes the connected components for the groups, and makes `count` partitions at most."""
        hashed = lowest_connected(records, links).map(lambda own: hash_partitions(own, count))
        used = distinct(np.concatenate(hashed.partitions.map(distinct).collect()))
        return cls(hashed.map(lambda own: np.searchsorted(used, own)), len(used))

    @classmethod
    def of_all(cls, records: Dataset[Any]) -> Self:
        return cls(records.rows().map(np.zeros_like), 1)

    @cached_property
    def rows(self) -> Partitions[Ints]:
        """Gives the rows of each partition's records, in rising order."""
        return self.gather(self.partition_of.rows()).persist()

    def gather(self, column: Dataset[Rows]) -> Partitions[Rows]:
        if self.count == 1:
            return coalesced(column.partitions)
        return exchange(column.partitions.zip(self.partition_of.partitions), self.count)

    def scatter(self, column: Partitions[Rows]) -> Dataset[Rows]:
        """Does the reverse of `gather`."""
        records, layout = self.partition_of, self.partition_of.layout
        if self.count == layout.count == 1:
            return records.beside(column)

        def in_order(values: Rows, origins: Ints) -> Rows:
            """Puts in order of row the values that came in order of partition."""
            positions = np.empty(len(origins), np.int64)
            positions[np.argsort(origins, kind="stable")] = np.arange(len(origins))
            ordered: Rows = values.take(positions)
            return ordered

        returned = exchange(column.zip(self.rows.map(layout.partition_of)), layout.count)
        return records.beside(returned.join(records.partitions, in_order))

    def _pairs_by(self, pairs: Partitions[PairRows], end: int) -> Partitions[PairRows]:
        """Sends each pair to the partition of its left record, or with `end` 1 of its right."""
        count, layout = self.count, self.partition_of.layout
        if count == 1:
            return coalesced(pairs)

        def to_owners(sender: int, own: PairRows) -> Addressed[PairRows]:
            return sent(sender, own, layout.partition_of(split_keys(own.keys)[end]), layout.count)

        def onwards(owner: int, both: tuple[Ints, list[PairRows]]) -> tuple[PairRows, Ints]:
            own = concatenated(both[1])
            return own, both[0][split_keys(own.keys)[end] - layout.edges[owner]]

        at_owners = pairs.map_indexed(to_owners).shuffle(layout.count)
        return exchange(self.partition_of.partitions.zip(at_owners).map_indexed(onwards), count)

    def pairs_within(self, pairs: Partitions[Any]) -> Partitions[Any]:
        """Gives each partition the pairs of two of its records, by their positions in it."""
        return self._pairs_by(pairs, 0).join(self.rows, lambda own, rows: own.among(rows))

    def pairs_touching(self, pairs: Partitions[PairRows]) -> Partitions[PairRows]:
        """Gives each partition the pairs that have one of its records, by their rows among all."""
        by_left = self._pairs_by(pairs, 0)
        if self.count == 1:
            return by_left
        return by_left.join(self._pairs_by(pairs, 1), lambda *both: concatenated(both))
