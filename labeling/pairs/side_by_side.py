"""Two records aligned by attribute, with what differs marked down to the characters."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, Self

from rapidfuzz.distance import Indel, LCSseq

from labeling.pairs.models import pair_fields
from mastering.engine.core.decisions import RefPair
from mastering.projects.models import Project
from mastering.sources.queries.records import RecordValues, record_values

_PIECES = re.compile(r"\w+|\s+|.")
_ALIGNED_PIECES = 4_000
_ALIGNED_CHARACTERS = 200
# Between less alike words, shared letters are chance, and marking around them is only noise.
_ALIKE = 0.5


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
        marked = _marked(_PIECES.findall(left), _PIECES.findall(right), are_words=True)
        return cls(attribute, *map(_joined, marked))

    @property
    def sides(self) -> tuple[list[Span], list[Span]]:
        return self.left, self.right

    @property
    def relation(self) -> str:
        if not self.left or not self.right:
            return "missing"
        return "different" if any(span.differs for span in self.left + self.right) else "same"


def _marked(
    lefts: Sequence[str], rights: Sequence[str], *, are_words: bool
) -> tuple[list[Span], list[Span]]:
    """Words are aligned first, and then the characters of what lies between the shared ones."""
    folded = [[piece.casefold() for piece in each[:_ALIGNED_PIECES]] for each in (lefts, rights)]
    shared = [tuple(x) for x in LCSseq.editops(folded[0], folded[1]).as_matching_blocks()]
    marked: tuple[list[Span], list[Span]] = ([], [])
    here = there = 0
    for left, right, size in [*shared, (len(lefts), len(rights), 0)]:
        one, other = "".join(lefts[here:left]), "".join(rights[there:right])
        gap = [Span(one, True)], [Span(other, True)]
        if are_words and _are_alike(one, other):
            gap = _marked(one, other, are_words=False)
        here, there = left + size, right + size
        marked[0].extend([*gap[0], Span("".join(lefts[left:here]), False)])
        marked[1].extend([*gap[1], Span("".join(rights[right:there]), False)])
    return marked


def _are_alike(one: str, other: str) -> bool:
    is_short = max(len(one), len(other)) <= _ALIGNED_CHARACTERS
    return is_short and Indel.normalized_similarity(one.casefold(), other.casefold()) >= _ALIKE


def _joined(spans: list[Span]) -> list[Span]:
    runs = groupby((span for span in spans if span.text), key=lambda span: span.differs)
    return [Span("".join(span.text for span in run), differs) for differs, run in runs]


@dataclass(frozen=True)
class SideBySide:
    pair: RefPair
    lines: list[Line]
    """One for each attribute that either record has."""
    empty: list[str]

    @classmethod
    def of(cls, project: Project, pair: RefPair) -> Self:
        return cls.of_records(pair, record_values(project, pair))

    @classmethod
    def of_records(cls, pair: RefPair, records: Sequence[RecordValues]) -> Self:
        left, right = (record.values for record in records)
        lines = [Line.of(n, left[n], right[n]) for n in left if left[n] or right[n]]
        return cls(pair, lines, [name for name in left if not left[name] + right[name]])

    @property
    def fields(self) -> dict[str, str]:
        return pair_fields(self.pair)

    @property
    def key(self) -> str:
        """How the desk's script names the pair."""
        return json.dumps(self.fields)
