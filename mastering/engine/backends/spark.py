"""Works on a Spark cluster. Spark shuffles the partitions of an RDD, and makes lost ones again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mastering.engine.backends.disk import (
    LEAST_MEMORY,
    Shelf,
    checked_limit,
    scratch_folder,
    shelved,
)
from mastering.engine.backends.partitions import (
    MEMORY_A_BYTE,
    Addressed,
    Backend,
    Other,
    Partitions,
    T,
    Value,
)
from mastering.engine.backends.spark_context import spark_context

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext


@contextmanager
def on_spark(
    master: str,
    within: Path,
    log: Path | None = None,
    task_memory: int | None = None,
    check: Callable[[], None] = lambda: None,
) -> Iterator[Backend]:
    """Sets a table's totals, in the transaction of a caller who checks the rules.

    The executors must be able to read what is put `within`, under the same path.

    `check` is called twice a second. If it raises, the work stops and the executors are given back.
    """
    task_memory = checked_limit(LEAST_MEMORY if task_memory is None else task_memory)
    with (
        scratch_folder(within) as folder,
        spark_context(master, folder, log or folder / "spark.log", task_memory, check) as context,
    ):
        yield Spark(context, folder, task_memory)


class Spark(Backend):
    def __init__(self, context: "SparkContext", folder: Path, task_memory: int) -> None:
        self.context, self._folder = context, folder
        self.partition_bytes = task_memory // MEMORY_A_BYTE
        self.at_once = max(2, context.defaultParallelism)
        self._shelves: list[Shelf] = []

    def distribute(self, values: Iterable[Value]) -> Partitions[Value]:
        """Writes the values to files that the executors read, so the driver need not hold them."""
        self._shelves.append(shelf := Shelf(self._folder))
        count = sum(len(shelf.put(index, [value])) for index, value in enumerate(values))
        folder = shelf.folder
        return _OnSpark(self.context, count, {}, lambda index, _: shelved(folder, index))

    def tasks_holding(self, memory: int, cause: str) -> int:
        return self.at_once


class _OnSpark(Partitions[T]):
    """Computes partitions as a function of some stored or shuffled RDDs.

    Maps and zips only compose functions, so that all the work between two shuffles is one call
    into Python. Spark's own `zip` would pass each side through Java and a worker of its own.
    """

    def __init__(
        self,
        context: "SparkContext",
        count: int,
        inputs: "dict[int, RDD[Any]]",
        make: Callable[[int, dict[int, Any]], T],
    ) -> None:
        """`make` takes a partition's index, and its value in each input under the same key."""
        self._context, self.count, self._inputs, self._make = context, count, inputs, make
        self._is_persisted = False

    def _of(self, rdd: "RDD[Value]", count: int) -> "_OnSpark[Value]":
        key = id(rdd)
        return _OnSpark(self._context, count, {key: rdd}, lambda _, values: values[key])

    def _rdd(self) -> "RDD[T]":
        keys, make = [*self._inputs], self._make
        if self._is_persisted:
            return self._inputs[keys[0]]

        def made(index: int, zipped: Any) -> T:
            values = {}
            for key in keys[:0:-1]:
                zipped, values[key] = zipped
            return make(index, values | dict.fromkeys(keys[:1], zipped))

        inputs = [*self._inputs.values()] or [
            self._context.parallelize(range(self.count), max(self.count, 1))
        ]
        together = reduce(lambda one, other: one.zip(other), inputs)
        return together.mapPartitionsWithIndex(lambda index, own: [made(index, x) for x in own])

    def map_indexed(self, work: Callable[[int, T], Value]) -> Partitions[Value]:
        make = self._make
        return _OnSpark(self._context, self.count, self._inputs, lambda n, x: work(n, make(n, x)))

    def zip(self, other: Partitions[Other]) -> Partitions[tuple[T, Other]]:
        assert isinstance(other, _OnSpark)
        inputs, ours, theirs = self._inputs | other._inputs, self._make, other._make
        return _OnSpark(self._context, self.count, inputs, lambda n, x: (ours(n, x), theirs(n, x)))

    def concat(self, other: Partitions[Any]) -> Partitions[T]:
        assert isinstance(other, _OnSpark)
        return self._of(self._rdd().union(other._rdd()), self.count + other.count)

    def shuffle(self: Partitions[Addressed[Value]], count: int) -> Partitions[list[Value]]:
        def signed(sender: int, own: Addressed[Value]) -> Addressed[tuple[tuple[int, int], Value]]:
            return ((to, ((sender, n), value)) for n, (to, value) in enumerate(own))

        def in_order(received: Addressed[tuple[tuple[int, int], Value]]) -> list[list[Value]]:
            return [[value for _, value in sorted((x for _, x in received), key=itemgetter(0))]]

        sent = self.map_indexed(signed)
        assert isinstance(sent, _OnSpark)
        shuffled = sent._rdd().flatMap(lambda own: own).partitionBy(count, int)
        return sent._of(shuffled.mapPartitions(in_order), count)

    def persist(self) -> "_OnSpark[T]":
        from pyspark import StorageLevel

        if self._is_persisted:
            return self
        rdd = self._rdd().persist(StorageLevel.DISK_ONLY)
        rdd._jrdd.count()  # Python's own `count` would unpickle it all again
        persisted: _OnSpark[T] = self._of(rdd, self.count)
        persisted._is_persisted = True
        return persisted

    def collect(self) -> list[T]:
        return list(self._rdd().collect())

    def stream(self) -> Iterator[T]:
        yield from self.persist()._rdd().toLocalIterator()
