"""Invents a charity's donor file and gifts, a list of contract winners, and the truth of them.

A household may be on file as each of its people, as a couple and as its foundation, each of them
more than once. Some donors work for the firms that won the contracts.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby, islice
from random import Random
from typing import NamedTuple

import pyarrow as pa

from benchmarks.evaluation.typos import mistyped
from mastering.engine.evaluation import vocabulary
from mastering.engine.evaluation.gazetteer import Home, ShortLists
from mastering.engine.evaluation.people import Person, Town
from mastering.engine.evaluation.world import World

_WORLD = World(singles=0.5, twins=0.02, changed_surnames=0.01, moves=0.12)
_TRADES = (
    "Construction", "Paving", "Electric", "Engineering", "Logistics", "Health", "Insurance",
    "Software", "Foods", "Plumbing", "Consulting", "Security", "Printing", "Motors", "Realty",
    "Roofing", "Staffing", "Labs",
)  # fmt: skip
_LEGAL_FORMS = (("Inc", "Inc.", "Incorporated"), ("LLC", "L.L.C."), ("Corp", "Corporation"))
_BODIES = ("Community Church", "Rotary Club", "High School", "Garden Society", "Credit Union")
_NO_EMPLOYER = ("Retired", "RETIRED", "Self-employed", "Self", "None", "N/A", "Not employed")
_CASES: tuple[Callable[[str], str], ...] = (str, str.upper, str.lower)
_TRUE = ("Y", "Y", "Yes", "yes", "TRUE", "True", "1", "X")
_FALSE = ("N", "N", "No", "FALSE", "0")
_TYPES = {
    "person": ("Individual", "Individual", "individual", "I"),
    "couple": ("Household", "Couple", "Individual"),
    "organisation": ("Organization", "Organization", "Org", "O"),
}

_Row = dict[str, str | None]


class Donor(NamedTuple):
    """Holds what is true of one row of the donor file."""

    entity: int
    kind: str
    """It is `person`, `couple` or `organisation`."""
    household: int
    """An organisation is alone in its own."""
    employer: int | None
    """This is the entity that the row names as an employer."""
    do_not_mail: bool
    deceased: bool
    opt_in: bool | None
    """The flags are what this row says, which its duplicates may not."""
    cents: int
    """This is the row's total, which is also the sum of its gifts."""


@dataclass(frozen=True)
class Donors:
    donors: pa.Table
    gifts: pa.Table
    """A few have a `donor_id` that is not in the donor file."""
    winners: pa.Table
    truth: dict[str, Donor]
    """The key is the donor's `id`."""
    cents_of_gift: dict[str, int]
    entity_of_winner: dict[str, int]


def generate_donors(
    households: int, seed: int, *, one_name_column: bool = False, type_column: bool = False
) -> Donors:
    """Makes about 2.4 rows a household. The options change the columns, and never the donors."""
    random = Random(f"donors {seed}")
    office = _Office(random, firms=max(households // 5, 3))
    homes = groupby(Town(random, _WORLD).people(), key=lambda person: person.home)
    entries = [x for _, people in islice(homes, households) for x in office.entries([*people])]
    entries += office.entries_of_firms()
    random.shuffle(entries)

    rows, truth, gifts = [], {}, []
    for number, (row, donor) in enumerate(entries, 10_001):
        own = office.gifts(f"D{number}")
        cents = sum(amount for amount, _ in own)
        truth[f"D{number}"] = donor._replace(cents=cents)
        rows.append({"id": f"D{number}", **row, "total_given": office.amount(cents)})
        gifts += own
    gifts += [x for n in range(1 + households // 200) for x in office.gifts(f"D{901 + n}", 1)]
    random.shuffle(gifts)
    by_id = {f"G{number}": gift for number, gift in enumerate(gifts, 500_001)}
    winners = {f"V{number}": each for number, each in enumerate(office.winners(), 101)}

    unwanted = ["title", "first_name", "last_name", "suffix"] if one_name_column else ["name"]
    return Donors(
        donors=_table(rows).drop_columns(unwanted + ([] if type_column else ["type"])),
        gifts=_table([{"gift_id": key, **row} for key, (_, row) in by_id.items()]),
        winners=_table([{"id": key, **row} for key, (_, row) in winners.items()]),
        truth=truth,
        cents_of_gift={key: cents for key, (cents, _) in by_id.items()},
        entity_of_winner={key: entity for key, (entity, _) in winners.items()},
    )


def _table(rows: list[_Row]) -> pa.Table:
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(rows[0], pa.string())))


class _Name(NamedTuple):
    title: str | None = None
    first_name: str | None = None
    last_name: str | None = None
    suffix: str | None = None


class _Firm(NamedTuple):
    entity: int
    name: str
    legal_forms: tuple[str, ...]
    home: Home


class _Contact(NamedTuple):
    """Holds what one row says of a donor, before it is typed in."""

    name: _Name
    home: Home
    email: str
    phone: str
    born: date | None = None
    employer: _Firm | None = None


class _Office:
    """Enters donors and gifts the way that years of staff and volunteers do."""

    def __init__(self, random: Random, firms: int) -> None:
        self._random, self._places, self._last_number = random, ShortLists(random), 0
        names = dict.fromkeys(self._firm_name() for _ in range(firms))
        self._firms = [
            _Firm(self._number(), name, random.choice(_LEGAL_FORMS), self._places.home())
            for name in names
        ]

    def entries(self, people: list[Person]) -> Iterator[tuple[_Row, Donor]]:
        """Gives the rows of one household, and of the foundation that it may have."""
        household, head = self._number(), people[0]
        for place, person in enumerate(people):
            if place == 0 or self._chance(0.6):
                yield from self._entered("person", household, self._as_person(person, people))
        if len(people) > 1 and self._chance(0.55):
            yield from self._entered("couple", household, self._as_couple(*people[:2]))
        if self._chance(0.05):
            yield from self._entered("organisation", self._number(), self._as_foundation(head))
        if self._chance(0.03):
            yield from self._entered("organisation", self._number(), self._as_local_body(head))

    def entries_of_firms(self) -> Iterator[tuple[_Row, Donor]]:
        for firm in self._firms:
            if self._chance(0.25):
                rows = self._entered("organisation", self._number(), self._as_firm(firm))
                yield from ((row, donor._replace(entity=firm.entity)) for row, donor in rows)

    def gifts(self, donor_id: str, fewest: int = 0) -> list[tuple[int, _Row]]:
        """Gives the cents and the row of each. Now and then one is refunded."""
        random = self._random
        amounts = [
            random.choice(
                [1_000, 2_500, 4_000, 5_000, 10_000, 125_000, random.randint(100, 50_000)]
            )
            for _ in range(max(fewest, random.choice([0, 1, 1, 1, 2, 2, 3, 6])))
        ]
        amounts += [-each for each in amounts if self._chance(0.03)]
        return [(cents, self._gift(donor_id, cents)) for cents in amounts]

    def amount(self, cents: int) -> str:
        size = abs(cents) / 100
        forms = [f"{size:.2f}", f"{size:.2f}", f"${size:,.2f}", f"{size:,.2f}", f"USD {size:.2f}"]
        text = self._random.choice(forms + ([] if cents % 100 else [f"{size:.0f}", f"${size:.0f}"]))
        return self._random.choice(["-{}", "({})", "{}-"]).format(text) if cents < 0 else text

    def winners(self) -> Iterator[tuple[int, _Row]]:
        """Gives the entity and the row of each contract. Some winners employ no donor."""
        taken = {firm.name for firm in self._firms}
        others = dict.fromkeys(self._firm_name() for _ in range(len(self._firms) // 2))
        firms = [firm for firm in self._firms if self._chance(0.5)] + [
            _Firm(self._number(), name, self._random.choice(_LEGAL_FORMS), self._places.home())
            for name in others
            if name not in taken
        ]
        for firm in firms:
            for _ in range(self._random.choice([1, 1, 1, 2, 3])):
                row: _Row = {
                    "vendor": self._written(firm, formal=0.9, mistyped=0.02).upper(),
                    **self._address(firm.home),
                    "contract_amount": self.amount(self._random.randint(50, 9_000) * 10_000),
                }
                yield firm.entity, row

    def _as_person(self, person: Person, people: list[Person]) -> Iterator[_Contact]:
        random, head = self._random, people[0]
        employer = self._employer() if self._chance(0.55) else None
        is_man = person.given_name in vocabulary.MEN
        title = random.choice(["Mr."] * 9 + ["Dr."] if is_man else ["Ms.", "Mrs.", "Mrs", "Dr."])
        namesakes = [x for x in people if x.given_name == person.given_name]
        suffix = ("Sr." if person is namesakes[0] else "Jr.") if len(namesakes) > 1 else None
        is_wife = people[1:2] == [person] and person.surname == head.surname
        while True:
            given = person.given_name
            given = vocabulary.NICKNAMES.get(given, given) if self._chance(0.2) else given
            former = person.former_surname if self._chance(0.5) else None
            name = _Name(
                self._sometimes(0.45, title),
                f"{given[0]}." if self._chance(0.02) else self._mistyped(given, 0.03),
                self._mistyped(former or person.surname, 0.04),
                self._sometimes(0.7, suffix),
            )
            if is_wife and self._chance(0.06):
                name = _Name("Mrs.", head.given_name, head.surname)
            # Some people give the address that the whole family reads.
            email = random.choices([person.email, person.other_email, head.email], [80, 12, 8])[0]
            phone = person.home.phone if self._chance(0.35) else person.mobile
            yield _Contact(name, self._home(person), email, phone, person.born, employer)

    def _as_couple(self, man: Person, woman: Person) -> Iterator[_Contact]:
        random = self._random
        while True:
            one, other = (woman, man) if self._chance(0.3) else (man, woman)
            word = random.choice(["&", "&", "and", "and", "+"])
            both = f"{one.given_name} {word} {other.given_name}"
            if one.surname != other.surname:
                first = f"{one.given_name} {one.surname} {word} {other.given_name}"
                name = _Name(None, first, other.surname)
            elif self._chance(0.25):
                titles = random.choice(["Mr. and Mrs.", "Mr. & Mrs.", "Mr & Mrs", "Dr. and Mrs."])
                name = _Name(titles, man.given_name, man.surname)
            else:
                name = _Name(None, both, self._mistyped(man.surname, 0.04))
            email = random.choice([man.email, man.email, woman.email])
            yield _Contact(name, self._home(man), email, man.home.phone)

    def _as_foundation(self, founder: Person) -> Iterator[_Contact]:
        start = self._random.choice([f"{founder.given_name} {{}}", "{} Family", "{}"])
        ends = self._random.choice([["Foundation"] * 3 + ["Fdn"], ["Charitable Trust"], ["Fund"]])
        while True:
            name = f"{start.format(founder.surname)} {self._random.choice(ends)}"
            name = self._mistyped(f"The {name}" if self._chance(0.25) else name, 0.04)
            yield _Contact(self._split(name), founder.home, founder.email, founder.home.phone)

    def _as_local_body(self, treasurer: Person) -> Iterator[_Contact]:
        name = f"{self._random.choice(vocabulary.STREETS)} {self._random.choice(_BODIES)}"
        home = treasurer.home if self._chance(0.3) else self._places.home()
        while True:
            written = self._split(self._mistyped(name, 0.04))
            yield _Contact(written, home, self._role_email(name + home.city), home.phone)

    def _as_firm(self, firm: _Firm) -> Iterator[_Contact]:
        while True:
            name = self._split(self._written(firm, formal=0.7, mistyped=0.04))
            yield _Contact(name, firm.home, self._role_email(firm.name), firm.home.phone)

    def _entered(
        self, kind: str, household: int, contacts: Iterator[_Contact]
    ) -> Iterator[tuple[_Row, Donor]]:
        """Enters one donor once or more. A wish or a death is seldom noted on every row."""
        random, entity = self._random, self._number()
        wants_no_mail, has_died = self._chance(0.1), kind == "person" and self._chance(0.04)
        for contact in islice(contacts, random.choices([1, 2, 3, 4], [70, 22, 6, 2])[0]):
            employer = contact.employer if self._chance(0.8) else None
            do_not_mail, deceased = (x and self._chance(0.7) for x in (wants_no_mail, has_died))
            opt_in = random.choices([True, False, None], [45, 15, 40])[0]
            case = random.choices(_CASES, [88, 8, 4])[0]
            name = {key: x and case(x) for key, x in contact.name._asdict().items()}
            no_employer = self._sometimes(0.2 * (kind == "person"), random.choice(_NO_EMPLOYER))
            phone = random.choice(["({}) {}-{}", "{}-{}-{}", "{}.{}.{}", "{}{}{}"])
            digits, born = contact.phone, f"{contact.born:%m/%d/%Y}" if contact.born else None
            row: _Row = {
                "type": self._sometimes(0.95, random.choice(_TYPES[kind])),
                "name": " ".join(filter(None, name.values())),
                **name,
                "employer": self._written(employer, 0.4, 0.05) if employer else no_employer,
                "email": self._sometimes(0.7, contact.email),
                "phone": self._sometimes(0.65, phone.format(digits[:3], digits[3:6], digits[6:])),
                **self._address(contact.home),
                "birth_date": self._sometimes(0.4, born),
                "do_not_mail": self._flag(do_not_mail, blank=0.5),
                "deceased": self._flag(deceased, blank=0.7),
                "email_opt_in": None if opt_in is None else self._flag(opt_in, blank=0),
            }
            works_for = employer.entity if employer else None
            yield row, Donor(entity, kind, household, works_for, do_not_mail, deceased, opt_in, 0)

    def _gift(self, donor_id: str, cents: int) -> _Row:
        day = date(2018, 1, 1) + timedelta(days=self._random.randrange(2_900))
        fund = self._random.choice(["Annual", "Annual", "Capital", "Gala", "Scholarships"])
        return {"donor_id": donor_id, "date": str(day), "amount": self.amount(cents), "fund": fund}

    def _address(self, home: Home) -> _Row:
        kind = vocabulary.STREET_KINDS[home.kind] if self._chance(0.5) else home.kind
        street = f"{home.number} {self._mistyped(home.street, 0.04)} {kind}"
        return {
            "address": self._sometimes(0.95, street),
            "city": self._sometimes(0.97, self._mistyped(home.city, 0.02)),
            "zip": self._sometimes(0.95, self._mistyped(home.postal_code, 0.01)),
        }

    def _flag(self, is_true: bool, blank: float) -> str | None:
        if is_true:
            return self._random.choice(_TRUE)
        return self._sometimes(1 - blank, self._random.choice(_FALSE))

    def _split(self, name: str) -> _Name:
        """Types an organisation into the surname's box, or across both boxes."""
        start, _, end = name.rpartition(" ")
        return _Name(None, start or None, end) if self._chance(0.2) else _Name(last_name=name)

    def _firm_name(self) -> str:
        random, surname = self._random, self._places.surname
        starts = [surname(), random.choice(vocabulary.STREETS), f"{surname()} & {surname()}"]
        return f"{random.choices(starts, [5, 4, 1])[0]} {random.choice(_TRADES)}"

    def _written(self, firm: _Firm, formal: float, mistyped: float) -> str:
        name = firm.name.replace("&", "and") if self._chance(0.3) else firm.name
        form = self._random.choice([" ", " ", ", "]) + self._random.choice(firm.legal_forms)
        return self._mistyped(name, mistyped) + (form if self._chance(formal) else "")

    def _role_email(self, name: str) -> str:
        role = self._random.choice(["info", "info", "office", "giving"])
        return f"{role}@{''.join(filter(str.isalpha, name.lower()))}.example"

    def _employer(self) -> _Firm:
        """Picks an employer. A few firms employ many of the donors."""
        return self._firms[int(len(self._firms) * self._random.random() ** 2)]

    def _home(self, person: Person) -> Home:
        return person.former_home if person.former_home and self._chance(0.3) else person.home

    def _number(self) -> int:
        self._last_number += 1
        return self._last_number

    def _mistyped(self, text: str, rate: float) -> str:
        return mistyped(self._random, text, rate)

    def _sometimes(self, share: float, value: str | None) -> str | None:
        return value if self._chance(share) else None

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
