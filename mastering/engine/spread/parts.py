"""Data in parts, and the few moves that Spark and a local disk both have for it.

Work must give the same result each time, because it is done again when a worker is lost.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np

from mastering.engine.core.arrays import Ints, by_place
from mastering.engine.core.hashes import mixed

T = TypeVar("T", covariant=True)
Other = TypeVar("Other")
Result = TypeVar("Result")

Letters = Iterable[tuple[int, Result]]
"""Values, each after the place of the part that it is for."""

_KEYS_FOR_A_SAMPLE = 1_000


class Parts(ABC, Generic[T]):
    """One value at each of `count` places. A value is made each time it is used, unless kept."""

    count: int

    @abstractmethod
    def numbered(self, work: Callable[[int, T], Result]) -> "Parts[Result]":
        """The work is also given the place."""

    @abstractmethod
    def beside(self, other: "Parts[Other]") -> "Parts[tuple[T, Other]]": ...

    @abstractmethod
    def followed_by(self, other: "Parts[Any]") -> "Parts[T]": ...

    @abstractmethod
    def delivered(self: "Parts[Letters[Result]]", count: int) -> "Parts[list[Result]]":
        """At each of `count` places what was sent to it, in the order of the senders."""

    @abstractmethod
    def kept(self) -> "Parts[T]": ...

    @abstractmethod
    def collect(self) -> list[T]:
        """For summaries and samples."""

    @abstractmethod
    def stream(self) -> Iterator[T]:
        """In order, holding few at a time."""

    def map(self, work: Callable[[T], Result]) -> "Parts[Result]":
        return self.numbered(lambda _, value: work(value))

    def join(self, other: "Parts[Other]", work: Callable[[T, Other], Result]) -> "Parts[Result]":
        return self.beside(other).map(lambda both: work(*both))

    def total(self, work: Callable[[T], int]) -> int:
        return sum(self.map(work).collect())


class Workers(Protocol):
    at_once: int
    """How many parts are worked on at a time."""
    part_memory: int
    """The bytes that work on one part may take."""

    def spread(self, values: Iterable[Result]) -> Parts[Result]:
        """A part for each, holding one at a time."""

    def for_the_whole(self, memory: int, cause: str) -> int:
        """How many tasks may each hold all the records. It refuses if not even one can."""


def by_lot(numbers: Ints, count: int) -> Iterator[tuple[int, Ints]]:
    """Evenly over `count` places, with equal numbers at the same one."""
    return by_place(mixed(numbers) % count)


def runs_of_rows(size: int, count: int) -> Iterator[Ints]:
    """At most `count`, and only with no rows at all an empty one."""
    count = max(1, min(count, size))
    return (np.arange(size * n // count, size * (n + 1) // count) for n in range(count))


class _Divisible(Protocol):
    def take(self, positions: Ints, /) -> Self: ...


_Items = TypeVar("_Items", bound=_Divisible)


def by_ranges(parts: Parts[_Items], keys_of: Callable[[_Items], Ints]) -> Parts[list[_Items]]:
    """Evenly, so that each part's keys come before the next one's. No list is empty."""
    parts, count = parts.kept(), parts.count
    samples = parts.map(lambda own: np.sort(keys_of(own))[::_KEYS_FOR_A_SAMPLE]).collect()
    runs = np.array_split(np.sort(np.concatenate(samples)), count)
    edges = [run[0] for run in runs[1:] if len(run)]

    def letters(place: int, own: _Items) -> Letters[_Items]:
        places = by_place(np.searchsorted(edges, keys_of(own), "right"))
        return ((to, own.take(at)) for to, at in [(place, np.empty(0, int)), *places])

    return parts.numbered(letters).delivered(count)
