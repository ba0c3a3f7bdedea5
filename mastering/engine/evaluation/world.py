"""Describes what may differ between one firm's customers and another's."""

from dataclasses import dataclass, field
from math import exp, log
from random import Random
from typing import NamedTuple, Self


class Spread(NamedTuple):
    """Says how many values there are, and how much of the population the commonest ones take."""

    size: int
    skew: float
    """This is the exponent of Zipf's law. With 0, all values are equally common."""


@dataclass(frozen=True)
class Country:
    """Holds the names and places of a population of millions."""

    towns: Spread
    postal_codes: int
    """There are this many in all, and every town has at least one."""
    postal_unevenness: float
    """This is the standard deviation of the logarithm of a postal code's population."""
    given_names: Spread
    """Each sex has names with this spread."""
    surnames: Spread
    streets: Spread


@dataclass(frozen=True)
class Blanks:
    """Says how often each column is left blank, as a multiple of each source's usual rate."""

    email: float = 1
    phone: float = 1
    address: float = 1
    city: float = 1
    postal_code: float = 1
    birthdate: float = 1


@dataclass(frozen=True)
class World:
    """Describes a population and its files.

    The defaults are the usual world, which the demo, the tests and the speed benchmarks use.
    """

    country: Country | None = None
    """With none, names and places come from short lists that suit some thousands of people."""
    singles: float = 0.65
    """This share of households are one person."""
    parents: float = 0.5
    """This share of older couples have a grown child at home."""
    namesakes: float = 0.25
    """This share of those children are sons with their father's name."""
    twins: float = 0
    """This share of those children have a twin at home."""
    changed_surnames: float = 0
    """Some records know this share of people by a former surname."""
    moves: float = 0.2
    """Some records know this share of households at a former address."""
    other_emails: float = 0.15
    """This share of email addresses are a person's second one."""
    landlines: float = 0.3
    """This share of phone numbers are the household's."""
    typos: float = 1
    """This multiplies each source's usual rates of typos."""
    blanks: Blanks = field(default_factory=Blanks)

    @classmethod
    def drawn(cls, seed: int) -> Self:
        """Draws a world at random. The same seed gives the same world."""
        # A seed of its own keeps the world independent of customers drawn with the same number.
        random = Random(f"world {seed}")
        between = random.uniform

        def count(low: int, high: int) -> int:
            return round(exp(between(log(low), log(high))))

        postal_codes = round(between(20, 6_000**0.5) ** 2)
        country = Country(
            towns=Spread(count(20, postal_codes // 3), between(0.6, 1.2)),
            postal_codes=postal_codes,
            postal_unevenness=between(0.4, 1.2),
            given_names=Spread(count(120, 2_000), between(0.7, 1.2)),
            surnames=Spread(count(3_000, 60_000), between(0.6, 0.95)),
            streets=Spread(count(2_000, 20_000), between(0.4, 0.8)),
        )
        # A usual fifth of the birthdates is blank, so the most is half.
        birthdate = between(0.4, 2.6)
        # A firm that does without birthdates takes more care of contact details. If all were
        # poor at once, many records of one person would share nothing but a name.
        laxity = 2 / (1 + birthdate)
        email, phone, address = (between(0.4, 1.6) * laxity for _ in range(3))
        return cls(
            country,
            singles=between(0.45, 0.85),
            parents=between(0.2, 0.6),
            namesakes=between(0.02, 0.12),
            twins=between(0.01, 0.04),
            changed_surnames=between(0, 0.03),
            moves=between(0.04, 0.25),
            other_emails=between(0.04, 0.16),
            landlines=between(0.05, 0.3),
            typos=between(0.4, 1.8),
            blanks=Blanks(email, phone, address, between(0.3, 3), between(0.3, 2), birthdate),
        )


USUAL_WORLD = World()
