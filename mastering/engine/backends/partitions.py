"""Defines the interface of a backend: data in partitions, and the few operations on it.

Work must give the same result each time, because it is done again when a worker is lost. It is
sent to other processes, so it may not refer to `Partitions` or to anything that holds them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from math import ceil
from typing import Any, Generic, TypeVar

from mastering.engine.core.progress import Progress, unwatched

T = TypeVar("T", covariant=True)
Other = TypeVar("Other")
Value = TypeVar("Value")

Addressed = Iterable[tuple[int, Value]]
"""Each value comes after the index of the partition that it is for."""

MEMORY_A_BYTE = 20
"""Work on records takes this many bytes of memory for each byte of their text."""


class Partitions(ABC, Generic[T]):
    """Holds a value for each of `count` partitions.

    Unless persisted, it may be made anew at each use.
    """

    count: int

    @abstractmethod
    def map_indexed(self, work: Callable[[int, T], Value]) -> "Partitions[Value]":
        """Maps a function of each partition's index and value."""

    @abstractmethod
    def zip(self, other: "Partitions[Other]") -> "Partitions[tuple[T, Other]]": ...

    @abstractmethod
    def concat(self, other: "Partitions[Any]") -> "Partitions[T]": ...

    @abstractmethod
    def shuffle(self: "Partitions[Addressed[Value]]", count: int) -> "Partitions[list[Value]]":
        """Gives each of `count` partitions what was sent to it, in the order of the senders."""

    @abstractmethod
    def persist(self) -> "Partitions[T]":
        """Makes the values now, and keeps them."""

    @abstractmethod
    def collect(self) -> list[T]:
        """Brings all the values to the driver, so it is for summaries and samples."""

    @abstractmethod
    def stream(self) -> Iterator[T]:
        """Brings the values to the driver in order, a few at a time."""

    def map(self, work: Callable[[T], Value]) -> "Partitions[Value]":
        return self.map_indexed(lambda _, value: work(value))

    def join(
        self, other: "Partitions[Other]", work: Callable[[T, Other], Value]
    ) -> "Partitions[Value]":
        return self.zip(other).map(lambda both: work(*both))

    def total(self, work: Callable[[T], int]) -> int:
        return sum(self.map(work).collect())

    def only(self) -> T:
        """Brings the value of the one partition to the driver."""
        (value,) = self.collect()
        return value


def zip_with(work: Callable[..., Value], *arguments: Partitions[Any]) -> Partitions[Value]:
    """Maps a function of several values, as the built-in `map` does."""
    first: Partitions[tuple[Any, ...]] = arguments[0].map(lambda value: (value,))
    zipped = reduce(lambda x, y: x.join(y, lambda own, more: (*own, more)), arguments[1:], first)
    return zipped.map(lambda values: work(*values))


class Backend(ABC):
    at_once: int
    """This many partitions are worked on at a time."""
    partition_bytes: int
    """One partition should hold no more text than this."""

    @abstractmethod
    def distribute(self, values: Iterable[Value]) -> Partitions[Value]:
        """Makes a partition of each value."""

    @abstractmethod
    def tasks_holding(self, memory: int, cause: str) -> int:
        """Tells how many tasks may each take so much memory, or refuses if not even one may."""

    def partitions_for(self, text_bytes: int) -> int:
        """Tells how many partitions some text needs, such that no worker idles at the end."""
        return self.at_once * max(1, ceil(text_bytes / self.partition_bytes / self.at_once))

    def watching(self, progress: Progress) -> Progress:
        """Gives the progress that work on a partition may report to."""
        return unwatched
