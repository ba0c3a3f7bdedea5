"""Invents customers in three sources, with the truth about them, for the demo and the tests."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

import pyarrow as pa

from mastering.engine.core.records import RecordRef
from mastering.engine.evaluation import vocabulary
from mastering.engine.evaluation.gazetteer import Home
from mastering.engine.evaluation.people import Person, Town
from mastering.engine.evaluation.world import USUAL_WORLD, World

_Row = dict[str, str | None]
_ROWS_A_WRITE = 50_000


@dataclass(frozen=True)
class People:
    sources: dict[str, pa.Table]
    """Each table has columns of text, of which the first is `id`."""
    person_of: dict[RecordRef, int]

    def write(self, folder: Path) -> list[Path]:
        """Writes one CSV file per source."""
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{name}.csv" for name in self.sources]
        for path, table in zip(paths, self.sources.values(), strict=True):
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(table.column_names)
                for batch in table.to_batches(_ROWS_A_WRITE):
                    writer.writerows(zip(*batch.to_pydict().values(), strict=True))
        return paths


@dataclass(frozen=True)
class Customers(People):
    homes: list[Home]
    """Each person has a home. Those with the same one are a household."""


def generate_customers(people: int, seed: int, world: World = USUAL_WORLD) -> Customers:
    """Makes about two records a person. The same seed and world give the same customers."""
    random = Random(seed)
    clerk = _Clerk(random, world)
    forms: dict[str, Callable[[Person], _Row]] = {
        "crm": clerk.crm_row,
        "shop": clerk.shop_row,
        "support": clerk.support_row,
    }
    # Millions of rows take far less memory as tuples.
    entries: dict[str, list[tuple[int, tuple[str | None, ...]]]] = {name: [] for name in forms}
    population = list(islice(Town(random, world).people(), people))
    for number, person in enumerate(population):
        count = random.choices([1, 2, 3, 4, 5], weights=[38, 34, 19, 7, 2])[0]
        for name in random.sample(list(forms), count, counts=[3, 2, 2]):
            entries[name].append((number, tuple(forms[name](person).values())))

    sources: dict[str, pa.Table] = {}
    person_of: dict[RecordRef, int] = {}
    for (name, rows), prefix in zip(entries.items(), "CWT", strict=True):
        random.shuffle(rows)
        ids = [f"{prefix}{10_001 + position}" for position in range(len(rows))]
        headers = forms[name](population[0])
        columns = {header: [row[n] for _, row in rows] for n, header in enumerate(headers)}
        schema = pa.schema([(header, pa.string()) for header in ("id", *headers)])
        sources[name] = pa.table({"id": ids, **columns}, schema)
        person_of |= {RecordRef(name, key): n for key, (n, _) in zip(ids, rows, strict=True)}
    return Customers(sources, person_of, [person.home for person in population])


class _Clerk:
    """Writes people down the way that each source does, mistakes included."""

    def __init__(self, random: Random, world: World) -> None:
        self._random, self._world, self._blanks = random, world, world.blanks

    def crm_row(self, person: Person) -> _Row:
        home = self._home(person, outdated=0.45)
        return {
            "first_name": self._given_name(person, informal=0.1),
            "last_name": self._surname(person, mistyped=0.04),
            "email": self._email(person, missing=0.15),
            "phone": self._phone(person, home, "({}) {}-{}", missing=0.1),
            "address": self._address(home, abbreviated=0.2),
            "city": self._mistyped(home.city, 0.02),
            "zip": self._unless(0.04 * self._blanks.postal_code, home.postal_code),
            "birth_date": self._birthdate(person, "%Y-%m-%d", missing=0.08),
        }

    def shop_row(self, person: Person) -> _Row:
        home = self._home(person, outdated=0.15)
        case = str.lower if self._chance(0.12) else str
        return {
            "given_name": case(self._given_name(person, informal=0.3)),
            "surname": case(self._surname(person, mistyped=0.04)),
            "email_address": self._email(person, missing=0.02),
            "phone_number": self._phone(person, home, "{}-{}-{}", missing=0.25),
            "street": case(self._address(home, abbreviated=0.7)),
            "town": case(self._mistyped(home.city, 0.03)),
            "postcode": home.postal_code,
            "dob": self._birthdate(person, "%m/%d/%Y", missing=0.25),
        }

    def support_row(self, person: Person) -> _Row:
        home = self._home(person, outdated=0.25)
        case = str.upper if self._chance(0.15) else str
        return {
            "First Name": case(self._given_name(person, informal=0.35)),
            "Last Name": case(self._surname(person, mistyped=0.1)),
            "Email": self._email(person, missing=0.15),
            "Telephone": self._phone(person, home, "+1 {} {} {}", missing=0.08),
            "Address": self._unless(
                0.25 * self._blanks.address, case(self._address(home, abbreviated=0.5))
            ),
            "City": self._unless(0.1 * self._blanks.city, case(home.city)),
            "Zip": self._unless(0.2 * self._blanks.postal_code, home.postal_code),
            "Date of Birth": self._birthdate(person, "%Y-%m-%d", missing=0.3),
        }

    def _home(self, person: Person, outdated: float) -> Home:
        return person.former_home if person.former_home and self._chance(outdated) else person.home

    def _given_name(self, person: Person, informal: float) -> str:
        name = person.given_name
        if self._chance(0.02):
            return f"{name[0]}."
        if self._chance(informal):
            name = vocabulary.NICKNAMES.get(name, name)
        return self._mistyped(name, 0.04)

    def _surname(self, person: Person, mistyped: float) -> str:
        former = person.former_surname
        return self._mistyped(former if former and self._chance(0.5) else person.surname, mistyped)

    def _email(self, person: Person, missing: float) -> str | None:
        if self._chance(missing * self._blanks.email):
            return "noemail@example.com" if self._chance(0.15) else None
        is_other = self._chance(self._world.other_emails)
        name, domain = (person.other_email if is_other else person.email).split("@")
        return f"{self._mistyped(name, 0.03)}@{domain}"

    def _phone(self, person: Person, home: Home, layout: str, missing: float) -> str | None:
        digits = home.phone if self._chance(self._world.landlines) else person.mobile
        if self._chance(missing * self._blanks.phone):
            return layout.format("555", "555", "5555") if self._chance(0.15) else None
        return layout.format(digits[:3], digits[3:6], self._mistyped(digits[6:], 0.02))

    def _address(self, home: Home, abbreviated: float) -> str:
        kind = vocabulary.STREET_KINDS[home.kind] if self._chance(abbreviated) else home.kind
        return f"{home.number} {self._mistyped(home.street, 0.05)} {kind}"

    def _birthdate(self, person: Person, layout: str, missing: float) -> str | None:
        born = person.born
        if self._chance(missing * self._blanks.birthdate):
            return born.replace(1900, 1, 1).strftime(layout) if self._chance(0.15) else None
        if born.day <= 12 and self._chance(0.04):
            born = born.replace(month=born.day, day=born.month)
        return born.strftime(layout)

    def _mistyped(self, text: str, rate: float) -> str:
        """Swaps two neighbouring characters, or drops or doubles a letter of a word."""
        if len(text) < 4 or not self._chance(rate * self._world.typos):
            return text
        at = self._random.randrange(1, len(text) - 1)
        one, other = text[at], text[at + 1]
        typos = [other + one] if text.isdigit() else [other + one, other, one + one + other]
        return text[:at] + self._random.choice(typos) + text[at + 2 :]

    def _unless(self, missing: float, value: str) -> str | None:
        return None if self._chance(missing) else value

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
