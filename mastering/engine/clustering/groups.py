"""Groups of records as they merge, and what forbids a merge."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.records import Records


class Veto(StrEnum):
    """What can keep two groups apart, strongest first."""

    DISTINCT = "a verified distinct"
    LOCK = "an approved cluster"
    SOURCE = "a duplicate-free source"


@dataclass
class _Group:
    size: int = 1
    lock: int = -1
    sources: set[int] = field(default_factory=set)
    """The duplicate-free sources that already have their one record here."""
    rivals: set[int] = field(default_factory=set)
    """The groups that hold a record verified as distinct from one here."""


class Groups:
    """A group is named by one of its rows. Rows that nothing has touched cost no memory."""

    def __init__(self, records: Records, constraints: Constraints) -> None:
        self._parent = list(range(len(records)))
        self._lock_of = constraints.lock_of.tolist()
        self._limited_source = np.where(records.duplicate_free, records.source_of, -1).tolist()
        self._groups: dict[int, _Group] = {}
        distincts = constraints.distincts
        for left, right in zip(distincts.left.tolist(), distincts.right.tolist(), strict=True):
            self._group(left).rivals.add(right)
            self._group(right).rivals.add(left)

    def name_of(self, row: int) -> int:
        while self._parent[row] != row:
            row = self._parent[row]
        return row

    def names(self) -> Ints:
        names = np.array(self._parent)
        while ((above := names[names]) != names).any():
            names = above
        return names

    def size(self, name: int) -> int:
        return self._group(name).size

    def veto(self, first: int, second: int) -> Veto | None:
        one, other = self._group(first), self._group(second)
        if second in one.rivals:
            return Veto.DISTINCT
        if one.lock >= 0 and other.lock >= 0:
            return None if one.lock == other.lock else Veto.LOCK
        return Veto.SOURCE if one.sources & other.sources else None

    def merge(self, kept: int, absorbed: int) -> None:
        one, other = self._group(kept), self._group(absorbed)
        del self._groups[absorbed]
        self._parent[absorbed] = kept
        one.size += other.size
        one.lock = max(one.lock, other.lock)
        one.sources |= other.sources
        one.rivals |= other.rivals
        for rival in other.rivals:
            self._groups[rival].rivals.remove(absorbed)
            self._groups[rival].rivals.add(kept)

    def join(self, left: int, right: int) -> Veto | None:
        """Merge the groups of two records, or say what forbids it."""
        first, second = self.name_of(left), self.name_of(right)
        veto = None if first == second else self.veto(first, second)
        if first != second and veto is None:
            self.merge(*sorted((first, second), key=self.size, reverse=True))
        return veto

    def _group(self, name: int) -> _Group:
        if name not in self._groups:
            source = self._limited_source[name]
            self._groups[name] = _Group(lock=self._lock_of[name], sources={source} - {-1})
        return self._groups[name]
