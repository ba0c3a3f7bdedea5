"""Invents people as they really are, in households, before any file gets them wrong."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from random import Random

from mastering.engine.evaluation import vocabulary
from mastering.engine.evaluation.gazetteer import Gazetteer, Home, LongLists, ShortLists
from mastering.engine.evaluation.world import World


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
    former_surname: str | None


class Town:
    """Invents households without end. No two of its people have the same email address."""

    def __init__(self, random: Random, world: World) -> None:
        self._random, self._world = random, world
        self._gazetteer: Gazetteer = (
            LongLists(random, world.country) if world.country else ShortLists(random)
        )
        self._emails: set[str] = set()

    def people(self) -> Iterator[Person]:
        while True:
            yield from self._household()

    def _household(self) -> Iterator[Person]:
        random, world, gazetteer = self._random, self._world, self._gazetteer
        home = gazetteer.home()
        former_home = gazetteer.home() if self._chance(world.moves) else None
        surname, year = gazetteer.surname(), random.randint(1942, 2000)
        man, woman = gazetteer.given_name(is_man=True), gazetteer.given_name(is_man=False)
        has_twins = False
        if self._chance(world.singles):
            members = [(random.choice([man, woman]), surname, year)]
        else:
            hers = surname if self._chance(0.75) else gazetteer.surname()
            members = [(man, surname, year), (woman, hers, year + random.randint(-3, 4))]
            if year < 1975 and self._chance(world.parents):
                child = self._child_name()
                named = man if self._chance(world.namesakes) else child
                members.append((named, surname, year + random.randint(22, 31)))
                has_twins = self._chance(world.twins)
        for given_name, family_name, birth_year in members:
            born = date(birth_year, 1, 1) + timedelta(days=random.randrange(365))
            yield self._person(given_name, family_name, born, home, former_home)
        if has_twins:
            while (twin := self._child_name()) in (man, woman, given_name):
                pass
            yield self._person(twin, surname, born, home, former_home)

    def _person(
        self, given_name: str, surname: str, born: date, home: Home, former_home: Home | None
    ) -> Person:
        has_changed = self._chance(self._world.changed_surnames)
        former_surname = self._gazetteer.surname() if has_changed else None
        return Person(
            given_name=given_name,
            surname=surname,
            born=born,
            email=self._email(given_name, surname),
            other_email=self._email(given_name, former_surname or surname),
            mobile=self._gazetteer.phone(home.area_code),
            home=home,
            former_home=former_home,
            former_surname=former_surname,
        )

    def _child_name(self) -> str:
        return self._gazetteer.given_name(is_man=self._random.choice([True, False]))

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

    def _chance(self, probability: float) -> bool:
        # What a world lacks draws no number, so it leaves the usual world's people as they are.
        return probability > 0 and self._random.random() < probability


@cache
def _plain(name: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", name.lower())))
