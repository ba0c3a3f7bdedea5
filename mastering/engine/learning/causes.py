"""Every score is a sum of log-odds, and each term of the sum has one cause."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from mastering.engine.core.arrays import Floats


class Part(StrEnum):
    START = "start"
    ATTRIBUTE = "attribute"
    WHOLE_RECORD = "whole_record"
    ALTERNATIVES = "alternatives"
    """This is the chance of relatives, lookalikes or namesakes, or of one who moved."""
    CONTEXT = "context"
    """This is the one-to-one constraint, and what is known of the pair's sources."""


class Cause(NamedTuple):
    part: Part
    attribute: str | None = None

    @classmethod
    def of(cls, attribute: str | None) -> "Cause":
        """Gives the cause for an attribute. None is the whole record, as in a `Feature`."""
        return cls(Part.WHOLE_RECORD if attribute is None else Part.ATTRIBUTE, attribute)


START = Cause(Part.START)
ALTERNATIVES = Cause(Part.ALTERNATIVES)
CONTEXT = Cause(Part.CONTEXT)

Term = tuple[Cause, Floats]
"""A term has a cause, and a number for each pair."""


def by_cause(terms: Iterable[Term]) -> dict[Cause, Floats]:
    totals: dict[Cause, Floats] = {}
    for cause, term in terms:
        totals[cause] = totals.get(cause, 0) + term.astype(float)
    return totals
