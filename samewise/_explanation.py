"""Tells why two records got their score."""

from dataclasses import dataclass
from typing import NamedTuple

from samewise._display import Summary


class Contribution(NamedTuple):
    name: str
    """This is an attribute, or a heading such as "Starting point"."""
    phrase: str
    log_odds: float


@dataclass(frozen=True, repr=False)
class Explanation:
    score: float
    """This is the model's probability of a match. A label on the pair is not consulted."""
    same_entity: bool
    """Labels, keys and the records' other pairs also have a part in this."""
    in_blocking: bool
    """Tells whether the run compared the two."""
    contributions: tuple[Contribution, ...]
    """These add up to the score's log-odds."""

    def __repr__(self) -> str:
        return self._summary().text()

    def _repr_html_(self) -> str:
        return self._summary().html()

    def _summary(self) -> Summary:
        outcome = "one entity" if self.same_entity else "two entities"
        rows = [(x.name, f"{x.log_odds:+6.1f}", x.phrase) for x in self.contributions]
        notes = [] if self.in_blocking else ["Blocking did not pair these two."]
        return Summary(f"Score {self.score:.3f}; the records are {outcome}", rows, notes)
