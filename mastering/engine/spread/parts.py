"""Data in parts, and the few moves that Spark and a local disk both have for it.

Work must give the same result each time, because it is done again when a worker is lost.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import mixed

T = TypeVar("T", covariant=True)
Other = TypeVar("Other")
Result = TypeVar("Result")

Letters = Iterable[tuple[int, Result]]
"""Values, each after the place of the part that it is for."""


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


def by_place(places: Ints) -> Iterator[tuple[int, Ints]]:
    """Each place that occurs, and the positions where it does, in rising order."""
    ordered = np.sort(places.astype(np.int64) << 32 | np.arange(len(places)))
    starts = np.flatnonzero(np.diff(ordered >> 32, prepend=-1))
    for run in np.split(ordered, starts)[1:]:
        yield int(run[0] >> 32), run & (2**32 - 1)


def by_lot(numbers: Ints, count: int) -> Iterator[tuple[int, Ints]]:
    """Evenly over `count` places, with equal numbers at the same one."""
    return by_place(mixed(numbers) % count)
