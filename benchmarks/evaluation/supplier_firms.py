"""Invents companies of many countries, in groups of sisters and with branches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.resources import files
from random import Random

import msgspec
import yaml
from anyascii import anyascii
from stdnum import iban

from benchmarks.evaluation.countries import (
    Address,
    Country,
    Text,
    countries,
    drawn,
    drawn_forms,
    filled,
)

_SISTERS = {0: 80, 1: 11, 2: 6, 4: 3}
_BRANCHES = {0: 98, 1: 1.4, 2: 0.6}
_SYLLABLES = (
    "al, ar, bel, cor, da, el, fen, gal, in, ka, lu, mer, no, or, pro, ra, sol, tri, ve, zen"
)
_ENDINGS = "va, tex, ron, co, lis, tec, max, dia, nex, ton, via, plan"


class Trades(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    trades: str
    arms: str
    """A sister company adds one of these to the first one's name."""
    tax: tuple[str, str]
    domain: str
    layout: str = "{brand} {trade}"
    syllables: str = ""
    bank: str = ""
    form_first: bool = False


@dataclass(frozen=True)
class Site:
    address: Address
    phone: str


@dataclass(frozen=True)
class Firm:
    code: str
    """This is the code of its country."""
    brand: Text
    names: tuple[Text, Text]
    """The name is given in full, and with its words abbreviated."""
    legal_forms: tuple[Text, Text]
    sites: tuple[Site, ...]
    """Its seat comes first, and then its branches."""
    domain: str
    mailbox: str
    tax_number: str
    duns: str
    iban: str

    @property
    def country(self) -> Country:
        return countries()[self.code]


@cache
def trades() -> dict[str, Trades]:
    """Gives them by their countries' codes."""
    text = (files(__package__) / "trades.yaml").read_text("utf-8")
    return msgspec.convert(yaml.safe_load(text), dict[str, Trades])


class Economy:
    def __init__(self, random: Random) -> None:
        self._random, self._domains = random, set[str]()
        self._office_blocks: dict[str, list[Address]] = {code: [] for code in trades()}

    def groups(self) -> Iterator[list[Firm]]:
        """Gives a company with its sisters, of which most have none, and so on without end."""
        random = self._random
        while True:
            code = random.choice([*trades()])
            brand = self._brand(code)
            group = [self._firm(code, brand, self._domain(code, brand))]
            for _ in range(random.choices([*_SISTERS], [*_SISTERS.values()])[0]):
                sister = self._sister(group[0])
                if all(
                    (x.names, x.legal_forms) != (sister.names, sister.legal_forms) for x in group
                ):
                    group.append(sister)
            yield group

    def site(self, code: str) -> Site:
        """Invents a site. One firm in twelve is in an office block with strangers."""
        random, country, blocks = self._random, countries()[code], self._office_blocks[code]
        address = country.new_address(random)
        if random.random() < 1 / 12:
            blocks += [address] * (len(blocks) < 5)
            address = random.choice(blocks)
        return Site(address, country.new_phone(random, address.area_code, is_mobile=False))

    def _firm(self, code: str, brand: Text, domain: str, seat: Site | None = None) -> Firm:
        random, known = self._random, trades()[code]
        branches = random.choices([*_BRANCHES], [*_BRANCHES.values()])[0]
        sites = (seat or self.site(code), *(self.site(code) for _ in range(branches)))
        full, short = (
            Text.of(known.layout).format(brand=brand, trade=trade, town=sites[0].address.city)
            for trade in drawn_forms(known.trades, random)
        )
        account = filled(known.bank, random)
        return Firm(
            code,
            brand,
            (full, short) if known.syllables or random.random() < 0.9 else (brand, brand),
            drawn_forms(countries()[code].legal_forms, random),
            sites,
            domain,
            random.choice(["info", "info", "sales", "accounts", "office", "orders"]),
            self._tax_number(known),
            filled("#########", random),
            account and f"{code}{iban.calc_check_digits(f'{code}00{account}')}{account}",
        )

    def _sister(self, first: Firm) -> Firm:
        """Invents a sister, with another trade, word, legal form or country."""
        random = self._random
        kind = random.choices(["trade", "arm", "form", "abroad"], [55, 28, 10, 7])[0]
        if kind == "abroad":
            abroad = self._firm(random.choice(["US", "GB", "DE", "NL"]), first.brand, first.domain)
            latin = Text.of(first.names[0].latin)
            return replace(abroad, brand=Text.of(first.brand.latin), names=(latin, latin))
        seat = first.sites[0] if random.random() < 0.8 else self.site(first.code)
        if random.random() < 0.2:  # a line of its own on the same switchboard
            seat = replace(seat, phone=seat.phone[:-2] + filled("##", random))
        sister = self._firm(first.code, first.brand, first.domain, seat)
        if kind == "form":
            sister = replace(sister, names=first.names)
        elif kind == "arm":
            known = trades()[first.code]
            layout = Text.of("{}{}={} {}" if known.syllables else "{} {}")
            full, short = map(layout.format, first.names, drawn_forms(known.arms, random))
            sister = replace(sister, names=(full, short))
        return replace(
            sister,
            mailbox=first.mailbox if random.random() < 0.7 else sister.mailbox,
            iban=first.iban if random.random() < 0.08 else sister.iban,
            tax_number=first.tax_number if random.random() < 0.01 else sister.tax_number,
        )

    def _brand(self, code: str) -> Text:
        """Founders' surnames repeat, so some strangers have the same name."""
        random, country = self._random, countries()[code]
        if syllables := trades()[code].syllables:
            native, latin = Text.of("{}{}").format(*(drawn(syllables, random) for _ in range(2)))
            return Text(native, latin.title())
        if (kind := random.random()) < 0.35:
            parts = (drawn(x, random).native for x in (_SYLLABLES, _SYLLABLES, _ENDINGS))
            return Text.of("".join(parts).title())
        founders = Text.of("{} & {}" if kind > 0.85 else "{}")
        return founders.format(country.surname(random), country.surname(random))

    def _domain(self, code: str, brand: Text) -> str:
        name = re.sub("[^a-z]", "", anyascii(brand.latin).lower())
        while (domain := f"{name}.{trades()[code].domain}") in self._domains:
            name += self._random.choice(["-group", "-online", "24", "-net", "co"])
        self._domains.add(domain)
        return domain

    def _tax_number(self, known: Trades) -> str:
        layout, module = known.tax
        is_valid = import_module(f"stdnum.{module}").is_valid
        while not is_valid(number := filled(layout, self._random)):
            pass
        return number
