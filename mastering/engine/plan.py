"""Makes the choices that the size and shape of the data decide.

Stages read these, and not the size.
"""

from typing import NamedTuple, Self

from msgspec import Struct

from mastering.engine.core.statistics import Statistics

MANY_RECORDS = 75_000
"""Beyond this, nearest neighbours and tokens take most of the time and add little."""
MANY_PEOPLE = 2_000
"""This limit holds instead for people with enough identifiers for keys to find duplicates."""

_ENOUGH_ATTRIBUTES = 4
_ENOUGH_IDENTIFIERS = 2.25


class Choice(NamedTuple):
    stage: str
    choice: str
    reason: str


class Plan(Struct, frozen=True):
    records: int
    attributes: int
    """This many compared attributes hold any value."""
    has_free_text: bool
    blocks_by_keys: bool
    """Tells whether suggested blocking uses keys, rather than nearest neighbours."""
    compares_tokens: bool
    """Tells whether comparisons weigh words and trigrams by how rare they are."""

    @classmethod
    def of(cls, statistics: Statistics) -> Self:
        attributes, size = len(statistics.filled), statistics.records
        needs_tokens = statistics.has_free_text or attributes < _ENOUGH_ATTRIBUTES
        has_keys = not needs_tokens and statistics.identifiers >= _ENOUGH_IDENTIFIERS * size
        is_large = size > MANY_RECORDS or (has_keys and size > MANY_PEOPLE)
        return cls(
            size, attributes, statistics.has_free_text, is_large, needs_tokens or not is_large
        )

    @property
    def choices(self) -> list[Choice]:
        """Puts the plan in words, for the user."""
        than = "more than" if self.blocks_by_keys else "no more than"
        size = f"The data has {self.records:,} records, which is {than} {MANY_RECORDS:,}."
        if self.blocks_by_keys and self.records <= MANY_RECORDS:
            size = (
                f"The data has more than {MANY_PEOPLE:,} records of people, who tend to have "
                "several of email, phone, address and birthdate."
            )
        if not self.blocks_by_keys:
            return [
                Choice("Suggested blocking", "by nearest neighbours", size),
                Choice("Comparing", "by spelling, words and trigrams", size),
                Choice("Training", "on all the pairs", size),
            ]
        training = Choice("Training", "on the labelled pairs and a sample of the others", size)
        if not self.compares_tokens:
            shape = f"Tokens add little to so many records of {self.attributes} short attributes."
            blocking = Choice("Suggested blocking", "by keys", size)
            return [blocking, Choice("Comparing", "by spelling", shape), training]
        shape = (
            "An attribute holds free text, which has no keys and needs its words compared."
            if self.has_free_text
            else f"The data has fewer than {_ENOUGH_ATTRIBUTES} attributes."
        )
        blocking = Choice("Suggested blocking", "by keys and nearest neighbours", shape)
        return [blocking, Choice("Comparing", "by spelling, words and trigrams", shape), training]
