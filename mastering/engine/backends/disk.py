"""Works under a memory limit: partitions wait on disk, and few are worked on at once."""

import pickle
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import pyarrow as pa

from mastering.engine.backends.partitions import (
    MEMORY_A_BYTE,
    Addressed,
    Backend,
    Other,
    Partitions,
    T,
    Value,
)
from mastering.engine.core.errors import InputError
from mastering.engine.core.threads import in_threads, without_threads

LEAST_MEMORY = 10**9

_BESIDE_THE_PARTITIONS = 500_000_000
"""This memory is for the program itself, and the samples that models are fitted on."""
_PARTITION_MEMORY = (200_000_000, 1_000_000_000)


@contextmanager
def on_disk(memory: int, within: Path) -> Iterator[Backend]:
    with scratch_folder(within) as folder:
        yield Disk(folder, checked_limit(memory))


def checked_limit(memory: int) -> int:
    if memory < LEAST_MEMORY:
        raise InputError("The memory limit must be at least 1 GB.")
    return memory


@contextmanager
def scratch_folder(within: Path) -> Iterator[Path]:
    within.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="parts-", dir=within, ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


class Shelf:
    """Keeps files in a private folder, which goes when nothing needs them any more."""

    def __init__(self, within: Path) -> None:
        self.folder = Path(mkdtemp(dir=within))
        weakref.finalize(self, rmtree, self.folder, ignore_errors=True)

    def put(self, name: int, values: Iterable[object]) -> list[int]:
        """Returns where each starts."""
        with (self.folder / str(name)).open("wb") as file:
            starts = []
            for value in values:
                starts.append(file.tell())
                pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
            return starts

    def get(self, name: int, start: int = 0) -> Any:
        return shelved(self.folder, name, start)


def shelved(folder: Path, name: int, start: int = 0) -> Any:
    with (folder / str(name)).open("rb") as file:
        file.seek(start)
        return pickle.load(file)


class Disk(Backend):
    def __init__(self, folder: Path, memory: int) -> None:
        self.folder, self._memory = folder, memory - _BESIDE_THE_PARTITIONS
        self.at_once = min(pa.cpu_count(), self._memory // _PARTITION_MEMORY[0])
        each = min(self._memory // self.at_once, _PARTITION_MEMORY[1])
        self.partition_bytes = each // MEMORY_A_BYTE

    def distribute(self, values: Iterable[Value]) -> Partitions[Value]:
        shelf = Shelf(self.folder)
        count = sum(len(shelf.put(index, [value])) for index, value in enumerate(values))
        return _OnDisk(self, count, shelf.get)

    def tasks_holding(self, memory: int, cause: str) -> int:
        if memory > self._memory:
            raise InputError(
                f"{cause}, which takes all the records in memory at once: about "
                f"{(memory + _BESIDE_THE_PARTITIONS) / 1e9 + 0.05:.1f} GB. Raise the memory limit."
            )
        return 1


class _OnDisk(Partitions[T]):
    def __init__(self, disk: Disk, count: int, make: Callable[[int], T]) -> None:
        self._disk, self.count, self._make = disk, count, make

    def map_indexed(self, work: Callable[[int, T], Value]) -> Partitions[Value]:
        return _OnDisk(self._disk, self.count, lambda index: work(index, self._make(index)))

    def zip(self, other: Partitions[Other]) -> Partitions[tuple[T, Other]]:
        assert isinstance(other, _OnDisk)
        return self.map_indexed(lambda index, value: (value, other._make(index)))

    def concat(self, other: Partitions[Any]) -> Partitions[T]:
        assert isinstance(other, _OnDisk)
        return _OnDisk(
            self._disk,
            self.count + other.count,
            lambda at: self._make(at) if at < self.count else other._make(at - self.count),
        )

    def shuffle(self: Partitions[Addressed[Value]], count: int) -> Partitions[list[Value]]:
        assert isinstance(self, _OnDisk)
        shelf = Shelf(self._disk.folder)

        def send(sender: int, addressed: Addressed[Value]) -> list[tuple[int, int]]:
            indexes: list[int] = []

            def values() -> Iterator[Value]:
                for index, value in addressed:
                    indexes.append(index)
                    yield value

            starts = shelf.put(sender, values())
            return list(zip(indexes, starts, strict=True))

        waiting = defaultdict(list)
        for sender, sent in enumerate(self.map_indexed(send).collect()):
            for index, start in sent:
                waiting[index].append((sender, start))
        return _OnDisk(self._disk, count, lambda at: [shelf.get(*each) for each in waiting[at]])

    def persist(self) -> Partitions[T]:
        shelf = Shelf(self._disk.folder)
        self.map_indexed(lambda index, value: shelf.put(index, [value])).collect()
        return _OnDisk(self._disk, self.count, shelf.get)

    def collect(self) -> list[T]:
        return list(in_threads(self._make_beside_others, range(self.count), self._disk.at_once))

    def _make_beside_others(self, index: int) -> T:
        """Makes a value in one thread, unless the partitions are too few to fill the cores."""
        if min(self.count, self._disk.at_once) < pa.cpu_count():
            return self._make(index)
        with without_threads():
            return self._make(index)

    def stream(self) -> Iterator[T]:
        for start in range(0, self.count, self._disk.at_once):
            yield from in_threads(self._make, range(self.count)[start:][: self._disk.at_once])
