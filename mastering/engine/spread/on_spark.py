"""Parts as the partitions of a Spark RDD. Spark shuffles them, and makes lost ones again."""

from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mastering.engine.spread.on_disk import Shelf, shelved
from mastering.engine.spread.parts import Letters, Other, Parts, Result, T

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext

PART_MEMORY = 10**9


class Spark:
    def __init__(self, context: "SparkContext", folder: Path, part_memory: int) -> None:
        self.context, self._folder, self.part_memory = context, folder, part_memory
        self.at_once = max(2, context.defaultParallelism)
        self._shelves: list[Shelf] = []

    def spread(self, values: Iterable[Result]) -> Parts[Result]:
        """Through files that the executors read, so that the driver need not hold the values."""
        self._shelves.append(shelf := Shelf(self._folder))
        count = sum(len(shelf.put(place, [value])) for place, value in enumerate(values))
        places, folder = self.context.parallelize(range(count), max(count, 1)), shelf.folder
        return _OnSpark(places.map(lambda place: shelved(folder, place)), count)

    def for_the_whole(self, memory: int, cause: str) -> int:
        return self.at_once


class _OnSpark(Parts[T]):
    def __init__(self, rdd: "RDD[T]", count: int) -> None:
        self._rdd, self.count = rdd, count

    def numbered(self, work: Callable[[int, T], Result]) -> Parts[Result]:
        rdd = self._rdd.mapPartitionsWithIndex(lambda place, own: [work(place, x) for x in own])
        return _OnSpark(rdd, self.count)

    def beside(self, other: Parts[Other]) -> Parts[tuple[T, Other]]:
        assert isinstance(other, _OnSpark)
        return _OnSpark(self._rdd.zip(other._rdd), self.count)

    def followed_by(self, other: Parts[Any]) -> Parts[T]:
        assert isinstance(other, _OnSpark)
        return _OnSpark(self._rdd.union(other._rdd), self.count + other.count)

    def delivered(self: Parts[Letters[Result]], count: int) -> Parts[list[Result]]:
        def signed(
            sender: int, letters: Letters[Result]
        ) -> Letters[tuple[tuple[int, int], Result]]:
            return ((to, ((sender, n), value)) for n, (to, value) in enumerate(letters))

        def in_order(letters: Letters[tuple[tuple[int, int], Result]]) -> list[list[Result]]:
            return [[value for _, value in sorted((x for _, x in letters), key=itemgetter(0))]]

        sent = self.numbered(signed)
        assert isinstance(sent, _OnSpark)
        shuffled = sent._rdd.flatMap(lambda letters: letters).partitionBy(count, int)
        return _OnSpark(shuffled.mapPartitions(in_order), count)

    def kept(self) -> Parts[T]:
        from pyspark import StorageLevel

        self._rdd.persist(StorageLevel.DISK_ONLY).count()
        return self

    def collect(self) -> list[T]:
        return list(self._rdd.collect())

    def stream(self) -> Iterator[T]:
        self.kept()
        yield from self._rdd.toLocalIterator()
