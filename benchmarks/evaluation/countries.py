"""Invents the names, addresses and phone numbers of fourteen countries, from `countries.yaml`."""

import re
from functools import cache
from importlib.resources import files
from itertools import accumulate
from random import Random
from string import ascii_uppercase, digits
from typing import NamedTuple

import msgspec
import yaml

_SKEW = 0.6
"""This is the exponent of Zipf's law, by which the earlier entries of a list are the commoner."""
_RARE_SURNAMES = 0.6


class Text(NamedTuple):
    """Holds something as its country writes it, and as it is written for foreigners."""

    native: str
    latin: str

    def format(self, *parts: "Text", **named: "Text") -> "Text":
        """Fills in the layout, on each side with the parts of that side."""
        native, latin = (
            self[side].format(*(x[side] for x in parts), **{k: x[side] for k, x in named.items()})
            for side in (0, 1)
        )
        return Text(native, latin)

    @classmethod
    def of(cls, entry: str) -> "Text":
        native, _, latin = entry.partition("=")
        return cls(native, latin or native)


class Address(NamedTuple):
    street: Text
    """The street includes its house number."""
    short_street: Text
    city: Text
    postal_code: str
    area_code: str


class Country(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    names: tuple[str, ...]
    calling_code: int
    mobile: str
    landline: str
    date: str
    address: str
    men: str
    women: str
    surnames: str
    streets: str
    street_kinds: str
    towns: str
    mail: str
    legal_forms: str
    stems: str = ""
    endings: str = ""
    trunk_prefix: str = "0"
    feminine: dict[str, str] = {}
    """Maps the endings of a man's surname to what a woman's has in their place."""
    two_surnames: bool = False
    surname_first: bool = False

    def given_name(self, random: Random, *, is_woman: bool) -> tuple[Text, Text]:
        """Gives a name and its short form, which may be the same."""
        return drawn_forms(self.women if is_woman else self.men, random)

    def surname(self, random: Random) -> Text:
        """Gives it as a man has it."""

        def one() -> Text:
            if self.stems and random.random() < _RARE_SURNAMES:
                return Text.of("{}{}").format(
                    drawn(self.stems, random), drawn(self.endings, random)
                )
            return drawn(self.surnames, random)

        return Text.of("{} {}").format(one(), one()) if self.two_surnames else one()

    def as_a_womans(self, surname: Text) -> Text:
        def changed(text: str) -> str:
            ending = next((each for each in self.feminine if text.endswith(each)), "")
            return text.removesuffix(ending) + self.feminine.get(ending, "")

        return Text(*map(changed, surname))

    def new_address(self, random: Random) -> Address:
        name, number = drawn(self.streets, random), Text.of(str(random.randint(1, 180)))
        street, short = (
            Text.of(self.address).format(street=kind.format(name), number=number)
            for kind in drawn_forms(self.street_kinds, random)
        )
        town, postal_code, area_code = _entry(self.towns, random).split(":")
        return Address(street, short, Text.of(town), filled(postal_code, random), area_code)

    def new_phone(self, random: Random, area_code: str, *, is_mobile: bool) -> str:
        """Gives a number in its groups of digits, with neither country code nor trunk prefix."""
        return filled((self.mobile if is_mobile else self.landline).format(area=area_code), random)


@cache
def countries() -> dict[str, Country]:
    """Gives them by their two-letter codes."""
    text = (files(__package__) / "countries.yaml").read_text("utf-8")
    return msgspec.convert(yaml.safe_load(text), dict[str, Country])


def drawn(entries: str, random: Random) -> Text:
    return drawn_forms(entries, random)[0]


def drawn_forms(entries: str, random: Random) -> tuple[Text, Text]:
    """Draws from one of a country's lists, and gives both ways to write the entry."""
    usual, _, other = _entry(entries, random).partition("/")
    return Text.of(usual), Text.of(other or usual)


def _entry(entries: str, random: Random) -> str:
    listed, weights = _weighted(entries)
    return random.choices(listed, cum_weights=weights)[0]


@cache
def _weighted(entries: str) -> tuple[list[str], list[float]]:
    listed = entries.split(", ")
    return listed, [*accumulate(rank**-_SKEW for rank in range(1, len(listed) + 1))]


def filled(layout: str, random: Random) -> str:
    return re.sub(
        "[#@]", lambda x: random.choice(digits if x[0] == "#" else ascii_uppercase), layout
    )
