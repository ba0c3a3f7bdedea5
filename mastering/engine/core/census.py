"""The few facts about all the records that decide how any two of them are compared."""

from dataclasses import dataclass
from typing import NamedTuple

_SHORT_VALUE_CHARACTERS = 30


class Bulk(NamedTuple):
    """Of one attribute."""

    filled: int = 0
    values: int = 0
    characters: int = 0

    @property
    def is_short(self) -> bool:
        return self.characters <= _SHORT_VALUE_CHARACTERS * self.values


@dataclass(frozen=True)
class Census:
    """That of all the records is the sum of those of their parts."""

    source_sizes: tuple[int, ...]
    bulks: dict[str, Bulk]
    """Of every compared attribute."""

    def __add__(self, other: "Census") -> "Census":
        bulks = {name: Bulk(*_sums(mine, other.bulks[name])) for name, mine in self.bulks.items()}
        return Census(_sums(self.source_sizes, other.source_sizes), bulks)

    @property
    def records(self) -> int:
        return sum(self.source_sizes)

    @property
    def filled(self) -> list[str]:
        """The attributes that some record has."""
        return [name for name, bulk in self.bulks.items() if bulk.filled]

    def is_mostly_filled(self, attribute: str) -> bool:
        return self.bulks[attribute].filled > self.records / 2

    @property
    def has_free_text(self) -> bool:
        return any(self.is_mostly_filled(x) and not bulk.is_short for x, bulk in self.bulks.items())


def _sums(one: tuple[int, ...], other: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(sum, zip(one, other, strict=True)))
