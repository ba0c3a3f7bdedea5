"""Holds the few facts about all the records that decide how any two of them are compared."""

from dataclasses import dataclass
from typing import NamedTuple

_SHORT_VALUE_CHARACTERS = 30


class ColumnTotals(NamedTuple):
    """Counts how many records fill an attribute, with how many values and characters."""

    filled: int = 0
    values: int = 0
    characters: int = 0

    @property
    def is_short(self) -> bool:
        return self.characters <= _SHORT_VALUE_CHARACTERS * self.values


@dataclass(frozen=True)
class Statistics:
    """The statistics of all the records are the sum of those of their partitions."""

    source_sizes: tuple[int, ...]
    attributes: dict[str, ColumnTotals]
    """Every compared attribute has its totals here."""
    generations: int = 0
    """This many records have a name with a Jr., a Sr. or the like."""
    identifiers: int = 0
    """In a list of people, this counts emails, phones, addresses and birthdates.

    A record adds one of each at most.
    """

    def __add__(self, other: "Statistics") -> "Statistics":
        attributes = {
            name: ColumnTotals(*_sums(mine, other.attributes[name]))
            for name, mine in self.attributes.items()
        }
        sizes = _sums(self.source_sizes, other.source_sizes)
        generations = self.generations + other.generations
        return Statistics(sizes, attributes, generations, self.identifiers + other.identifiers)

    @property
    def records(self) -> int:
        return sum(self.source_sizes)

    @property
    def filled(self) -> list[str]:
        """Gives the attributes that some record has."""
        return [name for name, totals in self.attributes.items() if totals.filled]

    def is_mostly_filled(self, attribute: str) -> bool:
        return self.attributes[attribute].filled > self.records / 2

    @property
    def has_free_text(self) -> bool:
        return any(
            self.is_mostly_filled(x) and not totals.is_short
            for x, totals in self.attributes.items()
        )


def _sums(one: tuple[int, ...], other: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(sum, zip(one, other, strict=True)))
