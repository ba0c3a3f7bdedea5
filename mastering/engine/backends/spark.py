"""Works on a Spark cluster. Spark shuffles the partitions of an RDD, and makes lost ones again."""

import itertools
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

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

_PIECE_BYTES = 2**18
"""Values travel in pieces this small, since Java copies a large one into fresh memory each time."""
_RDD_NUMBERS = itertools.count()


@contextmanager
def on_spark(
    master: str,
    within: Path,
    log: Path | None = None,
    task_memory: int | None = None,
    check: Callable[[], None] = lambda: None,
) -> Iterator[Backend]:
    """Starts Spark, and stops it again when the work is done.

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
        self._empty: dict[int, RDD[Any]] = {}

    def distribute(self, values: Iterable[Value]) -> Partitions[Value]:
        """Writes the values to files that the executors read, so the driver need not hold them."""
        self._shelves.append(shelf := Shelf(self._folder))
        count = sum(len(shelf.put(index, [value])) for index, value in enumerate(values))
        folder = shelf.folder
        return _OnSpark(self, count, {}, lambda index, _: shelved(folder, index))

    def tasks_holding(self, memory: int, cause: str) -> int:
        return self.at_once

    def nothing(self, count: int) -> "RDD[Any]":
        """Gives empty partitions, which have the same partitioner as all others of their count."""
        if count not in self._empty:
            self._empty[count] = self.context.parallelize([], 1).partitionBy(count, int)
        return self._empty[count]


class _Piece(NamedTuple):
    """Holds some bytes of a pickled value. Pieces sort into the order in which they were sent."""

    rdd: int
    sender: int
    value: int
    start: int
    data: bytes


def _pieces(rdd: int, sender: int, addressed: Addressed[Any]) -> Addressed[_Piece]:
    for number, (to, value) in enumerate(addressed):
        pickled = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        for start in range(0, len(pickled), _PIECE_BYTES):
            yield to, _Piece(rdd, sender, number, start, pickled[start : start + _PIECE_BYTES])


def _unpickled(pieces: Iterable[_Piece]) -> Iterator[tuple[int, Any]]:
    """Puts together pieces that are in order, and yields each value after its RDD's number."""
    for (rdd, *_), own in itertools.groupby(pieces, itemgetter(0, 1, 2)):
        yield rdd, pickle.loads(b"".join(each.data for each in own))


def _received(addressed: Addressed[_Piece]) -> dict[int, list[Any]]:
    waiting = sorted((piece for _, piece in addressed), reverse=True)
    values = defaultdict(list)
    # Each piece is let go of once it is read.
    for rdd, value in _unpickled(waiting.pop() for _ in range(len(waiting))):
        values[rdd].append(value)
    return values


class _OnSpark(Partitions[T]):
    """Computes partitions as a function of some stored or shuffled RDDs.

    Maps and zips only compose functions, so that all the work between two shuffles is one call
    into Python. The RDDs share a partitioner, so their union has the inputs of each partition
    end to end. Spark's own `zip` would pass each side through a Python worker of its own.
    """

    def __init__(
        self,
        spark: Spark,
        count: int,
        inputs: "dict[int, RDD[Any]]",
        make: Callable[[int, dict[int, list[Any]]], T],
    ) -> None:
        """`make` takes a partition's index, and its values in each input under the same key."""
        self._spark, self.count, self._inputs, self._make = spark, count, inputs, make
        self._is_persisted = False

    def _flat_map(
        self, work: Callable[[int, T], Iterable[Value]], *, stays: bool = False
    ) -> "RDD[Value]":
        """Only what `stays` in its partition keeps the partitioner, or Spark would not move it."""
        from pyspark import RDD

        make, spark = self._make, self._spark
        first, *others = self._inputs.values() or [spark.nothing(self.count)]
        # Python's own `union` would pickle both sides again, unless they had one batch size.
        joined = reduce(lambda one, other: one.union(other._jrdd), others, first._jrdd)
        return RDD(joined, spark.context, first._jrdd_deserializer).mapPartitionsWithIndex(
            lambda index, own: work(index, make(index, _received(own))), preservesPartitioning=stays
        )

    def map_indexed(self, work: Callable[[int, T], Value]) -> Partitions[Value]:
        make = self._make
        return _OnSpark(self._spark, self.count, self._inputs, lambda n, x: work(n, make(n, x)))

    def zip(self, other: Partitions[Other]) -> Partitions[tuple[T, Other]]:
        assert isinstance(other, _OnSpark)
        inputs, ours, theirs = self._inputs | other._inputs, self._make, other._make
        return _OnSpark(self._spark, self.count, inputs, lambda n, x: (ours(n, x), theirs(n, x)))

    def concat(self, other: Partitions[Any]) -> Partitions[T]:
        assert isinstance(other, _OnSpark)
        key, start = next(_RDD_NUMBERS), self.count
        ours = self._flat_map(lambda n, own: _pieces(key, n, [(n, own)]))
        theirs = other._flat_map(lambda n, own: _pieces(key, n, [(start + n, own)]))
        count = start + other.count
        moved = ours.partitionBy(count, int).union(theirs.partitionBy(count, int))
        return _OnSpark(self._spark, count, {key: moved}, lambda _, values: values[key][0])

    def shuffle(self: Partitions[Addressed[Value]], count: int) -> Partitions[list[Value]]:
        assert isinstance(self, _OnSpark)
        key = next(_RDD_NUMBERS)
        moved = self._flat_map(partial(_pieces, key)).partitionBy(count, int)
        return _OnSpark(self._spark, count, {key: moved}, lambda _, values: values[key])

    def persist(self) -> "_OnSpark[T]":
        from pyspark import StorageLevel

        if self._is_persisted:
            return self
        key = next(_RDD_NUMBERS)
        rdd = self._flat_map(lambda n, own: _pieces(key, n, [(n, own)]), stays=True)
        rdd.persist(StorageLevel.MEMORY_AND_DISK_DESER)
        rdd._jrdd.count()  # Python's own `count` would read it all again
        persisted: _OnSpark[T] = _OnSpark(
            self._spark, self.count, {key: rdd}, lambda _, values: values[key][0]
        )
        persisted._is_persisted = True
        return persisted

    def collect(self) -> list[T]:
        return list(self._flat_map(lambda _, own: [own]).collect())

    def stream(self) -> Iterator[T]:
        (rdd,) = self.persist()._inputs.values()
        return (value for _, value in _unpickled(piece for _, piece in rdd.toLocalIterator()))
