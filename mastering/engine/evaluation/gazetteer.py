"""Gives invented people their names, homes and phone numbers.

The short lists give numbers in the 555 exchange. That has too few for millions of people, so a
country uses area codes whose middle digit is 9, which North America keeps out of service.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import Generic, NamedTuple, Protocol, TypeVar

from mastering.engine.evaluation import vocabulary
from mastering.engine.evaluation.world import Country, Spread

_T = TypeVar("_T")

_STREET_KINDS = tuple(vocabulary.STREET_KINDS)
_AREA_CODES = tuple(f"{first}9{last}" for first in range(2, 10) for last in range(10))
_FIRST_LINE, _LINES = 2_000_000, 8_000_000
_LINE_STRIDE = 4_944_271
"""It shares no factor with the number of lines, so its multiples reach every line once."""
_REISSUED_PHONES = 0.002
_REOCCUPIED_HOMES = 0.005
_STREETS_IN_ALL = 100_000
"""Ten million records then have about forty homes in a street."""
_FLAT_HEAD = 6
"""This is added to ranks, as the commonest names are closer together than in Zipf's law."""


@dataclass(frozen=True)
class Home:
    number: int
    street: str
    kind: str
    city: str
    postal_code: str
    area_code: str
    phone: str


class Gazetteer(Protocol):
    def given_name(self, is_man: bool) -> str: ...

    def surname(self) -> str: ...

    def home(self) -> Home: ...

    def phone(self, area_code: str) -> str: ...


class ShortLists:
    """Draws from the vocabulary as it is. Phones and addresses repeat in a large population."""

    def __init__(self, random: Random) -> None:
        self._random = random

    def given_name(self, is_man: bool) -> str:
        return self._common(vocabulary.MEN if is_man else vocabulary.WOMEN)

    def surname(self) -> str:
        return self._common(vocabulary.SURNAMES)

    def home(self) -> Home:
        random = self._random
        city, postal_prefix, area_code = self._common(vocabulary.CITIES)
        return Home(
            number=_house_number(random),
            street=random.choice(vocabulary.STREETS),
            kind=self._common(_STREET_KINDS),
            city=city,
            postal_code=f"{postal_prefix}{random.randint(1, 40):02}",
            area_code=area_code,
            phone=self.phone(area_code),
        )

    def phone(self, area_code: str) -> str:
        return f"{area_code}555{self._random.randrange(10_000):04}"

    def _common(self, choices: Sequence[_T]) -> _T:
        """Picks one of the choices, of which the earlier are likelier."""
        return choices[int(len(choices) * self._random.random() ** 1.7)]


class _District(NamedTuple):
    """Stands for the area of one postal code."""

    city: str
    postal_code: str
    area_code: str
    streets: list[tuple[str, str]]


class LongLists:
    """Draws from a whole country. Households share a phone or an address only now and then."""

    def __init__(self, random: Random, country: Country) -> None:
        self._random = random
        self._men = self._names(vocabulary.MEN_IN_FULL, country.given_names)
        self._women = self._names(vocabulary.WOMEN_IN_FULL, country.given_names)
        self._surnames = self._names(vocabulary.SURNAMES_IN_FULL, country.surnames)
        self._districts = self._map(country)
        self._addresses: set[tuple[int, str, str, str]] = set()
        self._lines_issued = Counter[str]()
        self._line_offsets = {code: random.randrange(_LINES) for code in _AREA_CODES}

    def given_name(self, is_man: bool) -> str:
        return (self._men if is_man else self._women).draw()

    def surname(self) -> str:
        return self._surnames.draw()

    def home(self) -> Home:
        random = self._random
        city, postal_code, area_code, streets = self._districts.draw()
        while True:
            address = (_house_number(random), *random.choice(streets), city)
            if address not in self._addresses or random.random() < _REOCCUPIED_HOMES:
                self._addresses.add(address)
                return Home(*address, postal_code, area_code, self.phone(area_code))

    def phone(self, area_code: str) -> str:
        turn = self._lines_issued[area_code]
        if turn and self._random.random() < _REISSUED_PHONES:
            turn = self._random.randrange(turn)
        else:
            self._lines_issued[area_code] += 1
        line = (self._line_offsets[area_code] + turn * _LINE_STRIDE) % _LINES
        return f"{area_code}{_FIRST_LINE + line}"

    def _names(self, stock: vocabulary.Stock, spread: Spread) -> "_Urn[str]":
        names = stock.first(spread.size, self._random)
        return _Urn(self._random, names, _zipf(spread, _FLAT_HEAD))

    def _map(self, country: Country) -> "_Urn[_District]":
        random, count = self._random, country.towns.size
        towns = vocabulary.TOWNS_IN_FULL.first(count, random)
        more_codes = Counter(
            random.choices(towns, _zipf(country.towns, 1), k=country.postal_codes - count)
        )
        sizes = [
            random.lognormvariate(0, country.postal_unevenness) for _ in range(country.postal_codes)
        ]
        streets_by_size = _STREETS_IN_ALL / sum(sizes)
        names = self._names(vocabulary.STREETS_IN_FULL, country.streets)
        kinds = _Urn(random, _STREET_KINDS, _zipf(Spread(len(_STREET_KINDS), 1), 2))
        districts: list[_District] = []
        # A town's postal codes are consecutive, so neighbours differ by a digit as real ones do.
        code, widest_gap = 10_000, (89_999 - country.postal_codes) // count
        for rank, town in enumerate(towns):
            code += random.randint(0, widest_gap)
            for _ in range(1 + more_codes[town]):
                code += 1
                length = 1 + int(sizes[len(districts)] * streets_by_size)
                streets = [(names.draw(), kinds.draw()) for _ in range(length)]
                area_code = _AREA_CODES[rank % len(_AREA_CODES)]
                districts.append(_District(town, str(code), area_code, streets))
        return _Urn(random, districts, sizes)


class _Urn(Generic[_T]):
    """Draws by weight, several times quicker than `Random.choices` does for one value."""

    def __init__(self, random: Random, values: Sequence[_T], weights: Sequence[float]) -> None:
        self._random, self._values = random, values
        *self._edges, self._total = accumulate(weights)

    def draw(self) -> _T:
        return self._values[bisect(self._edges, self._random.random() * self._total)]


def _zipf(spread: Spread, first_rank: int) -> list[float]:
    return [(first_rank + rank) ** -spread.skew for rank in range(spread.size)]


def _house_number(random: Random) -> int:
    return random.randint(1, random.choice([200, 2000, 9000]))
