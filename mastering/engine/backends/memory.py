"""Works on data that fits in memory, as one partition, in the caller's thread."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Generic

from mastering.engine.backends.partitions import Addressed, Backend, Other, Partitions, T, Value
from mastering.engine.core.progress import Progress


class InMemory(Backend):
    at_once, partition_bytes = 1, sys.maxsize

    def distribute(self, values: Iterable[Value]) -> Partitions[Value]:
        return _InMemory([_Lazy(partial(lambda value: value, each)) for each in values])

    def tasks_holding(self, memory: int, cause: str) -> int:
        return 1

    def watching(self, progress: Progress) -> Progress:
        return progress


IN_MEMORY = InMemory()


class _Lazy(Generic[T]):
    """Makes a value when it is first needed, and then lets go of what it was made from."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make: Callable[[], T] | None = make

    def get(self) -> T:
        if make := self._make:
            self._value, self._make = make(), None
        return self._value

    def map(self, work: Callable[[T], Value]) -> "_Lazy[Value]":
        return _Lazy(lambda: work(self.get()))


class _InMemory(Partitions[T]):
    def __init__(self, values: list[_Lazy[T]]) -> None:
        self._values, self.count = values, len(values)

    def map_indexed(self, work: Callable[[int, T], Value]) -> Partitions[Value]:
        return _InMemory([each.map(partial(work, n)) for n, each in enumerate(self._values)])

    def zip(self, other: Partitions[Other]) -> Partitions[tuple[T, Other]]:
        assert isinstance(other, _InMemory)
        return self.map_indexed(lambda index, value: (value, other._values[index].get()))

    def concat(self, other: Partitions[Any]) -> Partitions[T]:
        assert isinstance(other, _InMemory)
        return _InMemory([*self._values, *other._values])

    def shuffle(self: Partitions[Addressed[Value]], count: int) -> Partitions[list[Value]]:
        def received(index: int, sent: list[tuple[int, Value]]) -> list[Value]:
            return [value for to, value in sent if to == index]

        sent = _Lazy(lambda: [each for own in self.collect() for each in own])
        return _InMemory([sent.map(partial(received, index)) for index in range(count)])

    def persist(self) -> Partitions[T]:
        self.collect()
        return self

    def collect(self) -> list[T]:
        return [*self.stream()]

    def stream(self) -> Iterator[T]:
        return (each.get() for each in self._values)
