"""Invents the people whom a firm has on file: private customers in households, and colleagues."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from anyascii import anyascii

from benchmarks.evaluation.countries import Address, Country, Text, countries, drawn

_TRADES = (
    "Logistics",
    "Consulting",
    "Systems",
    "Pharma",
    "Energy",
    "Foods",
    "Media",
    "Bau",
    "Tech",
)
_JOBS = (
    "Sales Manager", "Buyer", "CEO", "Engineer", "Accountant", "Head of Marketing", "Assistant",
    "Project Manager", "IT Director", "Analyst", "Office Manager", "CFO",
)  # fmt: skip
_COLLEAGUES = {1: 30, 2: 22, 3: 16, 5: 14, 8: 10, 15: 6, 30: 2}
_AT_WORK = 0.3
"""This share of the groups are a firm's staff. They hold over half of the people."""


@dataclass(frozen=True)
class Firm:
    name: str
    legal_form: str
    domain: str
    address: Address
    switchboard: str


@dataclass(frozen=True)
class Job:
    firm: Firm
    title: str
    email: str
    phone: str
    """It is a direct line, or the firm's switchboard."""


@dataclass(frozen=True)
class Contact:
    country: Country
    given_name: Text
    short_name: Text
    surname: Text
    former_surname: Text | None
    is_woman: bool
    born: date
    email: str
    other_email: str
    mobile: str
    home: Address
    former_home: Address | None
    landline: str
    job: Job | None
    former_job: Job | None


class Population:
    """Invents households and firms without end. Only a couple may share an email address."""

    def __init__(self, random: Random) -> None:
        self._random, self._taken = random, set[str]()

    def people(self) -> Iterator[Contact]:
        while True:
            country = self._random.choice([*countries().values()])
            yield from (self._staff if self._chance(_AT_WORK) else self._household)(country)

    def _staff(self, country: Country) -> Iterator[Contact]:
        firm = self._firm(country)
        for _ in range(self._random.choices([*_COLLEAGUES], [*_COLLEAGUES.values()])[0]):
            yield next(self._household(country, firm))

    def _household(self, country: Country, firm: Firm | None = None) -> Iterator[Contact]:
        """Invents a household.

        Its first member may work for the firm. Some sons have their father's name.
        """
        random = self._random
        home, family = country.new_address(random), country.surname(random)
        former_home = country.new_address(random) if self._chance(0.1) else None
        landline = country.new_phone(random, home.area_code, is_mobile=False)
        shared_email = ""
        for (given, short), is_woman, born in self._members(country):
            own = country.surname(random) if is_woman and self._chance(0.25) else family
            former = country.surname(random) if is_woman and self._chance(0.05) else None
            surname = country.as_a_womans(own) if is_woman else own
            email, other_email = (
                self._email(given, surname, drawn(country.mail, random).latin) for _ in range(2)
            )
            earlier_firm = self._firm(country) if firm and self._chance(0.06) else None
            job, former_job = (
                self._job(each, given, surname) if each else None for each in (firm, earlier_firm)
            )
            yield Contact(
                country,
                given,
                short,
                surname,
                former and country.as_a_womans(former),
                is_woman,
                born,
                shared_email or email,
                other_email,
                country.new_phone(random, home.area_code, is_mobile=True),
                home,
                former_home,
                landline,
                job,
                former_job,
            )
            shared_email = email if not shared_email and self._chance(0.08) else ""

    def _members(self, country: Country) -> Iterator[tuple[tuple[Text, Text], bool, date]]:
        random, year = self._random, self._random.randint(1945, 2002)
        names: dict[bool, list[tuple[Text, Text]]] = {False: [], True: []}

        def member(is_woman: bool, born: date) -> tuple[tuple[Text, Text], bool, date]:
            while (name := country.given_name(random, is_woman=is_woman)) in names[is_woman]:
                pass
            names[is_woman].append(name)
            return name, is_woman, born

        def birthday(year: int) -> date:
            return date(year, 1, 1) + timedelta(random.randrange(365))

        is_woman = self._chance(0.5)
        yield member(is_woman, birthday(year))
        if self._chance(0.65):
            return
        yield member(not is_woman, birthday(year + random.randint(-3, 3)))
        if year < 1975 and self._chance(0.5):
            born = birthday(year + random.randint(24, 31))
            is_junior = self._chance(0.06)
            yield (names[False][0], False, born) if is_junior else member(self._chance(0.5), born)
            if self._chance(0.04):
                yield member(self._chance(0.5), born)

    def _firm(self, country: Country) -> Firm:
        random = self._random
        name = f"{country.surname(random).latin} {random.choice(_TRADES)}"
        while name in self._taken:
            name = f"{country.surname(random).latin} & {name}"
        self._taken.add(name)
        address = country.new_address(random)
        switchboard = country.new_phone(random, address.area_code, is_mobile=False)
        legal_form = drawn(country.legal_forms, random).latin
        return Firm(name, legal_form, f"{_plain(name)}.example", address, switchboard)

    def _job(self, firm: Firm, given: Text, surname: Text) -> Job:
        direct = f"{firm.switchboard[:-2]}{self._random.randrange(100):02}"
        phone = firm.switchboard if self._chance(0.55) else direct
        return Job(
            firm, self._random.choice(_JOBS), self._email(given, surname, firm.domain), phone
        )

    def _email(self, given: Text, surname: Text, domain: str) -> str:
        """Invents an email address. All of a firm's addresses have one form."""
        first, last = _plain(given.latin), _plain(surname.latin)
        forms = [f"{first}.{last}", f"{first[0]}{last}", f"{first[0]}.{last}", f"{first}{last}"]
        if domain.endswith(".example"):
            name = forms[len(domain) % len(forms)]
        else:
            name = self._random.choice([*forms, f"{first}_{last[:3]}", f"{last}.{first}"])
            name += str(self._random.randrange(100)) * self._chance(0.5)
        while (mailbox := f"{name.replace('.', '')}@{domain}") in self._taken:
            name += str(self._random.randrange(10))
        self._taken.add(mailbox)
        return f"{name}@{domain}"

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability


def _plain(text: str) -> str:
    return re.sub("[^a-z]", "", anyascii(text).lower())
