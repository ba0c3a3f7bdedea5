"""Keeps a memory limit on one machine: the parts wait on disk, and few are worked on at once."""

import pickle
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any

import pyarrow as pa

from mastering.engine.core.errors import InputError
from mastering.engine.core.threads import in_threads
from mastering.engine.spread.parts import Letters, Other, Parts, Result, T

LEAST_MEMORY = 10**9

_BESIDE_THE_PARTS = 500_000_000
"""The program itself, and the samples that models are fitted on."""
_PART_MEMORY = (200_000_000, 1_000_000_000)


class Shelf:
    """Files in a private folder of their own, which goes when nothing needs them any more."""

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


class Disk:
    def __init__(self, folder: Path, memory: int) -> None:
        self.folder, self._memory = folder, memory - _BESIDE_THE_PARTS
        self.at_once: int = min(pa.cpu_count(), self._memory // _PART_MEMORY[0])
        self.part_memory = min(self._memory // self.at_once, _PART_MEMORY[1])

    def spread(self, values: Iterable[Result]) -> Parts[Result]:
        shelf = Shelf(self.folder)
        count = sum(len(shelf.put(place, [value])) for place, value in enumerate(values))
        return _OnDisk(self, count, shelf.get)

    def for_the_whole(self, memory: int, cause: str) -> int:
        if memory > self._memory:
            raise InputError(
                f"{cause}, which takes all the records in memory at once: about "
                f"{(memory + _BESIDE_THE_PARTS) / 1e9 + 0.05:.1f} GB. Raise the memory limit."
            )
        return 1


class _OnDisk(Parts[T]):
    def __init__(self, disk: Disk, count: int, make: Callable[[int], T]) -> None:
        self._disk, self.count, self._make = disk, count, make

    def numbered(self, work: Callable[[int, T], Result]) -> Parts[Result]:
        return _OnDisk(self._disk, self.count, lambda place: work(place, self._make(place)))

    def beside(self, other: Parts[Other]) -> Parts[tuple[T, Other]]:
        assert isinstance(other, _OnDisk)
        return self.numbered(lambda place, value: (value, other._make(place)))

    def followed_by(self, other: Parts[Any]) -> Parts[T]:
        assert isinstance(other, _OnDisk)
        return _OnDisk(
            self._disk,
            self.count + other.count,
            lambda at: self._make(at) if at < self.count else other._make(at - self.count),
        )

    def delivered(self: Parts[Letters[Result]], count: int) -> Parts[list[Result]]:
        assert isinstance(self, _OnDisk)
        shelf = Shelf(self._disk.folder)

        def send(sender: int, letters: Letters[Result]) -> list[tuple[int, int]]:
            places: list[int] = []

            def values() -> Iterator[Result]:
                for place, value in letters:
                    places.append(place)
                    yield value

            starts = shelf.put(sender, values())
            return list(zip(places, starts, strict=True))

        waiting = defaultdict(list)
        for sender, sent in enumerate(self.numbered(send).collect()):
            for place, start in sent:
                waiting[place].append((sender, start))
        return _OnDisk(self._disk, count, lambda at: [shelf.get(*each) for each in waiting[at]])

    def kept(self) -> Parts[T]:
        shelf = Shelf(self._disk.folder)
        self.numbered(lambda place, value: shelf.put(place, [value])).collect()
        return _OnDisk(self._disk, self.count, shelf.get)

    def collect(self) -> list[T]:
        return list(in_threads(self._make, range(self.count), self._disk.at_once))

    def stream(self) -> Iterator[T]:
        for start in range(0, self.count, self._disk.at_once):
            yield from in_threads(self._make, range(self.count)[start:][: self._disk.at_once])
