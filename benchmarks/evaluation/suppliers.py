"""Invents suppliers from many countries, as ERPs export them, with the truth about them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

import pyarrow as pa
from anyascii import anyascii

from benchmarks.evaluation.countries import Text
from benchmarks.evaluation.supplier_firms import Economy, Firm, Site, trades
from benchmarks.evaluation.systems import dealt_out
from benchmarks.evaluation.typos import mistyped
from mastering.engine.core.records import RecordRef

SYSTEMS = {
    "sap": {
        "LIFNR": "number", "NAME1": "cut name", "STRAS": "street", "PSTLZ": "postal",
        "ORT01": "city", "LAND1": "country code", "TELF1": "phone", "SMTP_ADDR": "email",
        "STCEG": "tax", "IBAN": "iban", "ZTERM": "terms", "ERDAT": "created", "ERNAM": "clerk",
    },
    "procurement": {
        "Supplier Number": "number", "Supplier Name": "name", "Tax ID": "tax", "DUNS": "duns",
        "Address": "street", "City": "city", "Postal Code": "postal", "Country": "country",
        "Phone": "phone", "Email": "email", "Website": "website", "Contact Name": "contact",
        "Category": "category", "Payment Terms": "terms", "Annual Spend": "spend",
        "Status": "status", "Created Date": "created",
    },
    "kreditoren": {
        "Kreditor-Nr": "number", "Firma": "name", "Straße": "street", "PLZ": "postal",
        "Ort": "city", "Land": "country", "Telefon": "phone", "Webseite": "website",
        "USt-IdNr.": "tax", "IBAN": "iban", "Angelegt am": "created",
    },
}  # fmt: skip
"""Each system has its headers, and the clerk's entries that they hold."""

_RECORDS_A_SEAT = {1: 89.5, 2: 9, 3: 1.2, 4: 0.3}
"""With the branches, one record in eight repeats a company."""
_SAP_NAME_CHARACTERS = 35
_REMARKS = ("{} (OLD)", "{} - DO NOT USE", "ZZ_{}", "{} **BLOCKED**", "{} (EUR)", "{} - AP")
_CATEGORIES = ("MRO", "Raw materials", "Logistics", "IT", "Facilities", "Services", "Packaging")
_PLACEHOLDERS = ("N/A", "-", "unknown", "TBD")


class Truth(NamedTuple):
    group: int
    company: int
    branch: int
    """A company's seat counts as one, also at the address from before a move."""


class Suppliers(NamedTuple):
    sources: dict[str, pa.Table]
    truth: dict[RecordRef, Truth]


def generate_suppliers(records: int, seed: int, systems: Sequence[str] = (*SYSTEMS,)) -> Suppliers:
    """Spreads about so many records over the systems. The same seed gives the same suppliers."""
    random = Random(seed)
    economy, rows = Economy(random), list[tuple[Truth, dict[str, str | None]]]()
    for firms in economy.groups():
        if (group := len(rows)) >= records:
            break
        for firm in firms:
            company = len(rows)
            for site in _sites_on_file(firm, economy, random):
                truth = Truth(group, company, len(rows) if site in firm.sites[1:] else company)
                rows.append((truth, _Entry(firm, site, random).cells()))
    random.shuffle(rows)
    return Suppliers(*dealt_out(rows, systems, SYSTEMS))


def _sites_on_file(firm: Firm, economy: Economy, random: Random) -> list[Site]:
    """Gives one for each record. A repeat may have the address from before a move."""
    seat = firm.sites[0]
    count = random.choices([*_RECORDS_A_SEAT], [*_RECORDS_A_SEAT.values()])[0]
    former = economy.site(firm.code)
    former = replace(former, phone=random.choice([former.phone, seat.phone]))
    return [*firm.sites, *(former if random.random() < 0.1 else seat for _ in range(count - 1))]


class _Entry:
    """Stands for one occasion on which a clerk set a supplier up, mistakes included."""

    def __init__(self, firm: Firm, site: Site, random: Random) -> None:
        self._firm, self._site, self._random = firm, site, random
        self._in_latin, self._in_ascii = self._chance(0.35), self._chance(0.15)
        self._in_capitals = self._chance(0.27)

    def cells(self) -> dict[str, str | None]:
        name = self._name()
        names = {"name": name, "cut name": name[:_SAP_NAME_CHARACTERS]}
        return self._numbers() | self._contacts() | self._address() | self._bookkeeping() | names

    def _name(self) -> str:
        firm, random = self._firm, self._random
        name = self._spelled(firm.names[self._chance(0.25)], 0.07)
        initials = "".join(word[0] for word in name.split() if word[0].isalpha())
        if len(initials) >= 3 and self._chance(0.04):
            name = initials.upper()
        elif self._chance(0.02):
            name = self._spelled(firm.brand, 0)
        name = name.replace("&", random.choice(["&", "&", "and", "+"]))
        forms = firm.legal_forms
        if self._chance(0.02):
            forms = (Text.of("Ltd"), Text.of("Co."))  # a foreigner's guess
        form = self._spelled(forms[self._chance(0.25)], 0.01)
        if self._chance(0.3):
            form = form.replace(".", "")
        if self._chance(0.18):
            written = name
        elif trades()[firm.code].syllables and not self._in_latin:
            written = name + form
        elif self._chance(0.8 if trades()[firm.code].form_first else 0.03):
            written = random.choice(["{} {}", '{} "{}"']).format(form, name)
        else:
            written = random.choice(["{} {}", "{} {}", "{}, {}"]).format(name, form)
        if self._site in firm.sites[1:] and self._chance(0.4):
            town = self._spelled(self._site.address.city, 0)
            written += random.choice([" - {}", " ({} Branch)"]).format(town)
        return random.choice(_REMARKS).format(written) if self._chance(0.04) else written

    def _numbers(self) -> dict[str, str | None]:
        firm, random = self._firm, self._random
        tax = mistyped(random, firm.tax_number, 0.02)
        forms = {tax: 60, re.sub(r"\W", "", tax): 15, re.sub(r"^([A-Z]{2})", r"\1 ", tax): 13}
        forms |= {re.sub(r"^[A-Z]{2}0*", "", tax): 10, random.choice(["pending", "999999999"]): 2}
        iban = mistyped(random, firm.iban, 0.01)
        if self._chance(0.4):
            iban = " ".join(re.findall(".{1,4}", iban))
        return {
            "tax": self._unless(0.25, random.choices([*forms], [*forms.values()])[0]),
            "duns": self._unless(0.6, random.choice([firm.duns, firm.duns.lstrip("0")])),
            "iban": self._unless(0.3, iban) if iban else None,
        }

    def _contacts(self) -> dict[str, str | None]:
        firm, country, random = self._firm, self._firm.country, self._random
        given, surname = country.given_name(random, is_woman=False)[0], country.surname(random)
        mailbox = re.sub("[^a-z]", "", anyascii(surname.latin).lower())
        email = f"{mailbox if self._chance(0.3) else firm.mailbox}@{firm.domain}"
        number = self._site.phone
        if self._chance(0.08):
            number = country.new_phone(random, "", is_mobile=True)
        code, digits = country.calling_code, re.sub(r"\D", "", number)
        phones = [f"{country.trunk_prefix}{number}", f"+{code} {number}", f"00{code}{digits}"]
        sites = ["www.{}", "https://www.{}/", "{}", "http://{}", "https://www.{}/contact"]
        return {
            "contact": self._unless(0.3, f"{given.latin} {surname.latin}"),
            "email": self._unless(0.3, email),
            "phone": self._unless(0.2, mistyped(random, random.choice(phones), 0.02)),
            "website": self._unless(0.35, random.choice(sites).format(firm.domain)),
        }

    def _address(self) -> dict[str, str | None]:
        address, random = self._site.address, self._random
        street = self._spelled(address.short_street if self._chance(0.4) else address.street, 0.05)
        if self._chance(0.03):
            street = f"PO Box {random.randint(10, 9_999)}"
        elif self._chance(0.05):
            street += random.choice([", Building 2", " Suite 300", ", Gate B"])
        postal_code = address.postal_code
        if self._chance(0.15):
            postal_code = re.sub("^0|[ -]", "", postal_code)
        return {
            "street": self._unless(0.06, street),
            "postal": self._unless(0.1, postal_code),
            "city": self._unless(0.03, self._spelled(address.city, 0.02)),
            "country": self._unless(0.08, random.choice(self._firm.country.names)),
            "country code": self._firm.code,
        }

    def _bookkeeping(self) -> dict[str, str | None]:
        random = self._random
        return {
            "number": f"{random.randrange(10**7):010}",
            "terms": random.choice(["NET30", "NET30", "NET45", "NET60", "2/10 NET30"]),
            "category": self._unless(0.2, random.choice(_CATEGORIES)),
            "spend": self._unless(0.2, f"{random.lognormvariate(9, 2):.2f}"),
            "status": random.choice(["Active", "Active", "Active", "Blocked"]),
            "clerk": random.choice(["IDUARTE", "BSATO", "OLIND", "BATCH"]),
            "created": str(date(2012, 1, 1) + timedelta(random.randrange(5_000))),
        }

    def _spelled(self, text: Text, typos: float) -> str:
        written = text.latin if self._in_latin else text.native
        if self._in_ascii and max(written) < "\u0250":
            written = anyascii(written)
        return mistyped(self._random, written.upper() if self._in_capitals else written, typos)

    def _unless(self, missing: float, value: str) -> str | None:
        """Leaves a value out at this rate, and now and then writes a placeholder for it."""
        if not self._chance(missing):
            return value
        return self._random.choice(_PLACEHOLDERS) if self._chance(0.05) else None

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
