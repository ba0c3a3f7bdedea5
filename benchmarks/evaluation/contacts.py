"""Invents contacts from many countries, as CRMs export them, with the truth about them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from random import Random

from benchmarks.evaluation.contact_people import Contact, Job, Population
from benchmarks.evaluation.countries import Text
from benchmarks.evaluation.systems import dealt_out
from benchmarks.evaluation.typos import mistyped
from mastering.engine.evaluation.customers import People

SYSTEMS = {
    "salesforce": {
        "Salutation": "title", "First Name": "given", "Last Name": "surname", "Title": "job",
        "Account Name": "company", "Email": "email", "Phone": "landline", "Mobile": "mobile",
        "Mailing Street": "street", "Mailing City": "city", "Mailing Zip/Postal Code": "postal",
        "Mailing Country": "country", "Birthdate": "born", "Contact Owner": "owner",
        "Owner Email": "owner email", "Lead Source": "source", "Email Opt Out": "opt out",
        "Created Date": "created",
    },
    "hubspot": {
        "firstname": "given", "lastname": "surname", "email": "email", "phone": "phone",
        "company": "company", "jobtitle": "job", "address": "street", "city": "city",
        "zip": "postal", "country": "country", "date_of_birth": "born", "lifecyclestage": "status",
        "createdate": "created",
    },
    "messe": {
        "Name": "full name", "Firma": "company", "E-Mail": "email", "Telefon": "landline",
        "Handy": "mobile", "Straße": "street", "PLZ": "postal", "Ort": "city", "Land": "country",
        "Geburtsdatum": "local born", "Betreuer": "owner", "Bemerkung": "note",
    },
}  # fmt: skip
"""Each system has its headers, and the clerk's entries that they hold."""

_RECORDS_A_PERSON = {1: 87.5, 2: 10.8, 3: 1.4, 4: 0.3}
"""With these shares, one record in eight repeats an earlier one."""
_OWNERS = ("Ines Duarte", "Colm Hartigan", "Yara Mansour", "Ben Sato", "Olga Lind", "Tom Achebe")
_SOURCES = ("Web", "Trade Show", "Referral", "Import 2021", "Partner")
_STATUSES = ("lead", "customer", "subscriber", "opportunity")
_NOTES = ("Rückruf erbeten", "Katalog geschickt", "Stand B12", "kein Interesse")
_CASES: tuple[Callable[[str], str], ...] = (str, str.upper, str.lower)
_PLACEHOLDERS = ("N/A", "-", "unknown", "n/a")


def generate_contacts(records: int, seed: int, systems: Sequence[str] = (*SYSTEMS,)) -> People:
    """Spreads about so many records over the systems. The same seed gives the same contacts."""
    random = Random(seed)
    people, rows = Population(random).people(), list[tuple[int, dict[str, str | None]]]()
    while len(rows) < records:
        number, contact = len(rows), next(people)
        count = random.choices([*_RECORDS_A_PERSON], [*_RECORDS_A_PERSON.values()])[0]
        rows += [(number, _Entry(contact, random).cells()) for _ in range(count)]
    random.shuffle(rows)
    return People(*dealt_out(rows, systems, SYSTEMS))


class _Entry:
    """Stands for one occasion on which somebody wrote a contact down, mistakes included."""

    def __init__(self, contact: Contact, random: Random) -> None:
        self._contact, self._country, self._random = contact, contact.country, random
        self._in_latin, self._without_accents = self._chance(0.3), self._chance(0.15)
        self._case = random.choices(_CASES, [88, 7, 5])[0]
        self._job: Job | None = contact.job
        if contact.former_job and self._chance(0.5):
            self._job = contact.former_job

    def cells(self) -> dict[str, str | None]:
        return self._names() | self._details() | self._address() | self._bookkeeping()

    def _names(self) -> dict[str, str | None]:
        contact, random = self._contact, self._random
        given = self._spelled(
            contact.short_name if self._chance(0.25) else contact.given_name, 0.04
        )
        former = contact.former_surname if self._chance(0.5) else None
        surname = self._spelled(former or contact.surname, 0.05)
        if self._country.two_surnames and self._chance(0.3):
            surname = surname.rpartition(" ")[0] or surname
        surname = surname.replace("'", random.choice(["'", "'", "’", "`", ""]))
        if given.isascii() and self._chance(0.025):
            given = f"{given[0]}."
        if self._chance(0.015):
            given, surname = surname, given
        title = random.choice(["Ms.", "Mrs.", "Dr."] if contact.is_woman else ["Mr.", "Mr.", "Dr."])
        forms = {f"{given} {surname}": 75, f"{surname}, {given}": 15}
        forms |= {f"{title} {given} {surname}": 7, f"{given} {surname}, MBA": 3}
        if self._country.surname_first and not given.isascii():
            forms = {f"{surname}{given}": 70, f"{surname} {given}": 30}
        elif self._country.surname_first:
            forms[f"{surname} {given}"] = 50
        return {
            "title": self._unless(0.5, title),
            "given": given,
            "surname": surname,
            "full name": random.choices([*forms], [*forms.values()])[0],
        }

    def _details(self) -> dict[str, str | None]:
        contact, job = self._contact, self._job
        landline = self._phone(job.phone if job else contact.landline)
        mobile, born = self._phone(contact.mobile), contact.born
        if born.day <= 12 and self._chance(0.03):
            born = born.replace(month=born.day, day=born.month)
        if self._chance(0.08):
            born = born.replace(2000, 1, 1)
        has_no_birthdate = self._chance(0.7 if job else 0.3)
        company = f"{job.firm.name} {job.firm.legal_form * self._chance(0.6)}" if job else None
        return {
            "email": self._unless(0.12, self._email()),
            "landline": self._unless(0.25 if job else 0.5, landline),
            "mobile": self._unless(0.3, mobile),
            "phone": self._unless(0.15, mobile if self._chance(0.65) else landline),
            "born": None if has_no_birthdate else born.isoformat(),
            "local born": None if has_no_birthdate else born.strftime("%d.%m.%Y"),
            "company": company
            and self._unless(0.05, self._spelled(Text.of(company.strip()), 0.03)),
            "job": self._unless(0.3, job.title) if job else None,
        }

    def _email(self) -> str:
        contact, job = self._contact, self._job
        email = contact.other_email if self._chance(0.12) else contact.email
        if job and self._chance(0.85):
            email = f"info@{job.firm.domain}" if self._chance(0.04) else job.email
        name, domain = email.split("@")
        if domain == "gmail.com" and self._chance(0.2):
            name, domain = name.replace(".", ""), self._random.choice([domain, "googlemail.com"])
        name = mistyped(self._random, name, 0.02)
        return self._case(f"{name}{'+news' * self._chance(0.02)}@{domain}")

    def _phone(self, number: str) -> str:
        code, trunk = self._country.calling_code, self._country.trunk_prefix
        if self._chance(0.02):
            number = number[:-1] + str(self._random.randrange(10))
        digits = re.sub(r"\D", "", number)
        forms = {f"{trunk}{number}": 35, f"+{code} {number}": 25, f"+{code}{digits}": 15}
        forms |= {f"00{code} {number}": 5, f"{trunk.strip()}{digits}": 10, f"{code}{digits}": 3}
        forms |= {f"+{code} {'(0)' * (trunk == '0')}{number.replace(' ', '-')}": 7}
        return self._random.choices([*forms], [*forms.values()])[0]

    def _address(self) -> dict[str, str | None]:
        contact = self._contact
        address = contact.former_home if contact.former_home and self._chance(0.5) else contact.home
        if self._job and self._chance(0.92):
            address = self._job.firm.address
        street = self._spelled(address.short_street if self._chance(0.4) else address.street, 0.04)
        postal_code = address.postal_code
        if self._chance(0.15):
            postal_code = re.sub("^0|[ -]", "", postal_code)
        is_blank = self._chance(0.12)
        return {
            "street": None if is_blank else self._unless(0.05, street),
            "postal": None if is_blank else self._unless(0.08, postal_code),
            "city": self._unless(0.5 if is_blank else 0.02, self._spelled(address.city, 0.02)),
            "country": self._unless(0.12, self._random.choice(self._country.names)),
        }

    def _bookkeeping(self) -> dict[str, str | None]:
        random, owner = self._random, self._random.choice(_OWNERS)
        created = datetime(2018, 1, 1) + timedelta(minutes=random.randrange(4_000_000))
        return {
            "owner": owner,
            "owner email": f"{owner.lower().replace(' ', '.')}@seller.example",
            "source": self._unless(0.2, random.choice(_SOURCES)),
            "status": random.choice(_STATUSES),
            "opt out": "TRUE" if self._chance(0.1) else "FALSE",
            "created": created.isoformat(" "),
            "note": self._unless(0.7, random.choice(_NOTES)),
        }

    def _spelled(self, text: Text, typos: float) -> str:
        written = text.latin if self._in_latin else text.native
        if self._without_accents:
            written = re.sub(
                "(?<=[A-Za-z])[\u0300-\u036f]", "", unicodedata.normalize("NFD", written)
            )
        return self._case(mistyped(self._random, written, typos))

    def _unless(self, missing: float, value: str) -> str | None:
        """Leaves a value out at this rate, and now and then writes a placeholder for it."""
        if not self._chance(missing):
            return value
        return self._random.choice(_PLACEHOLDERS) if self._chance(0.05) else None

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
