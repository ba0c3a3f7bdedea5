"""Tracks groups of records as they merge, and what forbids a merge."""

from collections import defaultdict
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mastering.engine.clustering.keys import key_classes
from mastering.engine.core.arrays import Ints, Mask, by_place, places_within
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.kinds import MayBe, together
from mastering.engine.core.pairs import Pairs, pair_keys
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag


class Veto(StrEnum):
    """Lists what can keep two groups apart, strongest first."""

    DISTINCT = "a verified distinct"
    LOCK = "an approved cluster"
    SOURCE = "a source's limit of one record per cluster"
    SEPARATION = "a separation key"
    KIND = "a difference in who the records are about"
    RELATED = "a relationship"


_WEAKER_THAN_A_PERSON = (Veto.SEPARATION, Veto.KIND, Veto.RELATED)


class Obstacle(NamedTuple):
    veto: Veto
    subject: str = ""
    """This names the source or the separation key that it is about."""


class _Apart:
    """Holds the pairs of records that may not share a group."""

    def __init__(self, pairs: Pairs, records: int) -> None:
        self._pairs, self.touches = pairs, np.zeros(records, bool)
        self.touches[pairs.left] = self.touches[pairs.right] = True
        # Each group's opposite records, so that joins made one by one need not read every pair.
        self._opposites: dict[int, list[int]] | None = None

    def between(self, first: Ints, second: Ints, names_of: Callable[[Ints], Ints]) -> Mask:
        found: Mask = self.touches[first] & self.touches[second]
        if not found.any():
            return found
        left, right = self._pairs.left, self._pairs.right
        if len(first) > 1:
            barred = pair_keys(names_of(left), names_of(right))
            found[found] = np.isin(pair_keys(first[found], second[found]), barred)
            return found
        if self._opposites is None:
            self._opposites = defaultdict(list)
            for own, other in ((left, right), (right, left)):
                for name, row in zip(names_of(own).tolist(), other.tolist(), strict=True):
                    self._opposites[name].append(row)
        return np.array([second[0] in names_of(np.array(self._opposites[first[0]]))])

    def merge(self, kept: Ints, absorbed: Ints) -> None:
        self.touches[kept] |= self.touches[absorbed]
        if self._opposites is not None and len(kept) == 1:
            self._opposites[kept[0]] += self._opposites.pop(absorbed[0], [])
        else:
            self._opposites = None


class Groups:
    """Merges groups of records.

    A group is named by one of its rows, and the arrays hold its facts at that row.
    """

    def __init__(self, records: Records, constraints: Constraints) -> None:
        self.sizes = np.ones(len(records), np.int64)
        self._parent = np.arange(len(records))
        self._lock = constraints.binding_lock_of
        distincts = constraints.distincts | constraints.implied_distincts
        self._distincts = _Apart(distincts, len(records))
        self._related = _Apart(constraints.related, len(records))
        limited = np.unique(records.source_of[records.one_per_cluster])
        # A bit for each duplicate-free source that already has its one record in the group.
        self._sources = np.packbits(records.source_of[:, None] == limited, axis=1)
        self._source_names = [records.schema.sources[each].name for each in limited]
        self._kinds = records.known_kinds.copy()
        self._key_names = records.schema.tagged(Tag.SEPARATION_KEY)
        keys = [records.values[name] for name in self._key_names]
        self._separation = np.array([*map(key_classes, keys)], int).reshape(-1, len(records)).T

    def names_of(self, rows: Ints) -> Ints:
        names = self._parent[rows]
        while ((above := self._parent[names]) != names).any():
            names = above
        self._parent[rows] = names
        return names

    def names(self) -> Ints:
        return self.names_of(np.arange(len(self._parent)))

    def vetoes(self, first: Ints, second: Ints) -> dict[Veto, Mask]:
        """Tells, for each veto, which pairs of groups it keeps apart."""
        return {
            Veto.DISTINCT: self._distincts.between(first, second, self.names_of),
            Veto.LOCK: _conflict(self._lock[first], self._lock[second]),
            Veto.SOURCE: self._sources_in_both(first, second).any(axis=1),
            Veto.SEPARATION: np.logical_or.reduce(self._differing_keys(first, second), axis=1),
            Veto.KIND: self._kinds[first] & self._kinds[second] == 0,
            Veto.RELATED: self._related.between(first, second, self.names_of),
        }

    def obstacles(self, first: Ints, second: Ints) -> dict[Obstacle, Mask]:
        """Gives the vetoes again, with an entry for each source and each separation key."""
        sources = np.unpackbits(self._sources_in_both(first, second), axis=1).astype(bool)
        by_subject = {
            Veto.SOURCE: zip(self._source_names, sources.T, strict=False),
            Veto.SEPARATION: zip(
                self._key_names, self._differing_keys(first, second).T, strict=True
            ),
        }
        return {
            Obstacle(veto, subject): applies
            for veto, whole in self.vetoes(first, second).items()
            for subject, applies in by_subject.get(veto, [("", whole)])
        }

    def _sources_in_both(self, first: Ints, second: Ints) -> NDArray[np.uint8]:
        """Gives the limited sources that both groups hold. An approval outranks the limit."""
        is_open = (self._lock[first] < 0) | (self._lock[second] < 0)
        bits: NDArray[np.uint8] = (self._sources[first] & self._sources[second]) * is_open[:, None]
        return bits

    def _differing_keys(self, first: Ints, second: Ints) -> Mask:
        return _conflict(self._separation[first], self._separation[second])

    def merge_unopposed(self, set_of: Ints, is_wanted: Mask) -> Mask:
        """Merges each wanted set of records in which no veto can arise, and marks those sets."""
        is_bound = (self._lock >= 0) | self._distincts.touches | self._related.touches
        is_bound |= self._sources.any(axis=1) | (self._separation >= 0).any(axis=1)
        is_merged = is_wanted.copy()
        is_merged[set_of[is_bound | (self._parent != np.arange(len(set_of)))]] = False
        members = np.flatnonzero(is_merged[set_of])
        turns = [members[at] for _, at in by_place(places_within(set_of[members]))]
        kinds, first_of = np.full(len(is_merged), MayBe.ANYTHING, np.uint16), is_merged * 0
        for rows in reversed(turns):
            kinds[set_of[rows]] &= self._kinds[rows]
            first_of[set_of[rows]] = rows
        is_merged &= kinds > 0
        for rows in turns[1:]:
            rows = rows[is_merged[set_of[rows]]]
            self.merge(first_of[set_of[rows]], rows)
        return is_merged

    def merge(self, kept: Ints, absorbed: Ints) -> None:
        """Merges groups in pairs. No group may be named twice."""
        self._parent[absorbed] = kept
        self.sizes[kept] += self.sizes[absorbed]
        self._lock[kept] = np.maximum(self._lock[kept], self._lock[absorbed])
        for apart in (self._distincts, self._related):
            apart.merge(kept, absorbed)
        self._kinds[kept] = together(self._kinds[kept], self._kinds[absorbed])
        self._sources[kept] |= self._sources[absorbed]
        self._separation[kept] = np.maximum(self._separation[kept], self._separation[absorbed])

    def join(self, left: int, right: int, *, by_a_person: bool) -> Veto | None:
        """Merges the groups of two records, or says what forbids it. A person outranks any key."""
        first, second = self.names_of(np.array([[left], [right]]))
        if first == second:
            return None
        for veto, applies in self.vetoes(first, second).items():
            if applies.any() and not (by_a_person and veto in _WEAKER_THAN_A_PERSON):
                return veto
        self.merge(first, second)
        return None


def _conflict(one: Ints, other: Ints) -> Mask:
    """Tells where both have a number, and not the same one."""
    differ: Mask = (one >= 0) & (other >= 0) & (one != other)
    return differ
