"""Two records aligned by attribute, with the words that differ marked."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, Self

from rapidfuzz.distance import LCSseq

from labeling.pairs.models import pair_fields
from mastering.engine.core.decisions import RefPair
from mastering.projects.models import Project
from mastering.sources.queries.records import record_values

_PIECES = re.compile(r"\w+|\s+|.")
_ALIGNED_PIECES = 4_000


class Span(NamedTuple):
    text: str
    differs: bool


@dataclass(frozen=True)
class Line:
    attribute: str
    left: list[Span]
    right: list[Span]

    @classmethod
    def of(cls, attribute: str, left: str, right: str) -> Self:
        if not left or not right:
            return cls(attribute, *([Span(text, False)] if text else [] for text in (left, right)))
        lefts, rights = _PIECES.findall(left), _PIECES.findall(right)
        folded = [
            [piece.casefold() for piece in each[:_ALIGNED_PIECES]] for each in (lefts, rights)
        ]
        blocks = LCSseq.editops(folded[0], folded[1]).as_matching_blocks()
        return cls(
            attribute,
            _spans(lefts, {block.a + n for block in blocks for n in range(block.size)}),
            _spans(rights, {block.b + n for block in blocks for n in range(block.size)}),
        )

    @property
    def sides(self) -> tuple[list[Span], list[Span]]:
        return self.left, self.right

    @property
    def relation(self) -> str:
        if not self.left or not self.right:
            return "missing"
        return "different" if any(span.differs for span in self.left + self.right) else "same"


def _spans(pieces: list[str], shared: set[int]) -> list[Span]:
    runs = groupby(enumerate(pieces), key=lambda item: item[0] not in shared)
    return [Span("".join(piece for _, piece in run), differs) for differs, run in runs]


@dataclass(frozen=True)
class SideBySide:
    pair: RefPair
    lines: list[Line]
    """One for each attribute that either record has."""

    @classmethod
    def of(cls, project: Project, pair: RefPair) -> Self:
        left, right = (record.values for record in record_values(project, pair))
        return cls(pair, [Line.of(n, left[n], right[n]) for n in left if left[n] or right[n]])

    @property
    def fields(self) -> dict[str, str]:
        return pair_fields(self.pair)
