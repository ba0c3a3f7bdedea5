"""Invents people as they really are, in households, before any file gets them wrong."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from typing import TypeVar

from mastering.engine.evaluation import vocabulary

_T = TypeVar("_T")


@dataclass(frozen=True)
class Home:
    number: int
    street: str
    kind: str
    city: str
    postal_code: str
    area_code: str
    phone: str


@dataclass(frozen=True)
class Person:
    given_name: str
    surname: str
    born: date
    email: str
    other_email: str
    mobile: str
    home: Home
    former_home: Home | None


class Town:
    """An endless supply of households. No two of its people have the same email address."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._emails: set[str] = set()

    def people(self) -> Iterator[Person]:
        while True:
            yield from self._household()

    def _household(self) -> Iterator[Person]:
        random = self._random
        home, former_home = self._home(), self._home() if random.random() < 0.2 else None
        surname, year = self._common(vocabulary.SURNAMES), random.randint(1942, 2000)
        man, woman = self._common(vocabulary.MEN), self._common(vocabulary.WOMEN)
        if random.random() < 0.65:
            members = [(random.choice([man, woman]), surname, year)]
        else:
            hers = surname if random.random() < 0.75 else self._common(vocabulary.SURNAMES)
            members = [(man, surname, year), (woman, hers, year + random.randint(-3, 4))]
            if year < 1975 and random.random() < 0.5:
                child = self._common(random.choice([vocabulary.MEN, vocabulary.WOMEN]))
                named = man if random.random() < 0.25 else child
                members.append((named, surname, year + random.randint(22, 31)))
        for given_name, family_name, birth_year in members:
            yield Person(
                given_name=given_name,
                surname=family_name,
                born=date(birth_year, 1, 1) + timedelta(days=random.randrange(365)),
                email=self._email(given_name, family_name),
                other_email=self._email(given_name, family_name),
                mobile=self._phone(home.area_code),
                home=home,
                former_home=former_home,
            )

    def _home(self) -> Home:
        random = self._random
        city, postal_prefix, area_code = self._common(vocabulary.CITIES)
        return Home(
            number=random.randint(1, random.choice([200, 2000, 9000])),
            street=random.choice(vocabulary.STREETS),
            kind=self._common(list(vocabulary.STREET_KINDS)),
            city=city,
            postal_code=f"{postal_prefix}{random.randint(1, 40):02}",
            area_code=area_code,
            phone=self._phone(area_code),
        )

    def _phone(self, area_code: str) -> str:
        return f"{area_code}555{self._random.randrange(10_000):04}"

    def _email(self, given_name: str, surname: str) -> str:
        random = self._random
        first, last = _plain(given_name), _plain(surname)
        name = random.choice([f"{first}.{last}", first[0] + last, first + last[0], first + last])
        if random.random() < 0.4:
            name += str(random.randint(1, 99))
        domain = random.choice(vocabulary.MAIL_DOMAINS)
        while f"{name}@{domain}" in self._emails:
            name += str(random.randrange(10))
        self._emails.add(f"{name}@{domain}")
        return f"{name}@{domain}"

    def _common(self, choices: Sequence[_T]) -> _T:
        """Earlier choices are likelier."""
        return choices[int(len(choices) * self._random.random() ** 1.7)]


def _plain(name: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", name.lower())))
