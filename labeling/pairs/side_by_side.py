"""Aligns two records by attribute, and marks what still differs once they are cleaned."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, Self

from rapidfuzz.distance import Indel, LCSseq

from labeling.pairs.models import pair_fields
from labeling.pairs.queries.cleaned import cleaned_values
from mastering.engine.core.decisions import RefPair
from mastering.projects.models import Project
from mastering.sources.queries.records import RecordValues, record_values

_PIECES = re.compile(r"\w+|\W+")
_WORD = re.compile(r"\w+")
_ALIGNED_PIECES = 4_000
_ALIGNED_CHARACTERS = 200
# Between less alike words, shared letters are chance, and marking around them is only noise.
_ALIKE = 0.5


class Span(NamedTuple):
    text: str
    differs: bool


_Marked = tuple[list[Span], list[Span]]


class _Pieces(NamedTuple):
    """Holds a text cut into words and the gaps between them, or into characters."""

    texts: Sequence[str]
    keys: Sequence[str]
    """Two pieces are the same if their keys are."""

    @classmethod
    def as_written(cls, texts: Sequence[str]) -> Self:
        return cls(texts, [each.casefold() for each in texts])

    @classmethod
    def as_cleaned(cls, text: str, cleaned: str) -> Self:
        """Keys each word by its cleaned form, so that `St.` is the same as `Street`."""
        words, forms = (_WORD.findall(each.casefold()) for each in (text, cleaned))
        # Cleaning may also drop, join or reorder words. Then it is not known which is which.
        is_word_for_word = [x[0] for x in words] == [x[0] for x in forms]
        form_of = dict(zip(words, forms if is_word_for_word else words, strict=True))
        texts = _PIECES.findall(text)
        keys = [form_of.get(x.casefold(), x) if _WORD.match(x) else " " for x in texts]
        return cls(texts, keys)


@dataclass(frozen=True)
class Line:
    attribute: str
    left: list[Span]
    right: list[Span]
    relation: str
    """It is `same`, `equivalent` (the same once cleaned), `different` or `missing`."""

    @classmethod
    def of(
        cls, attribute: str, left: str, right: str, cleaned: tuple[str, str] | None = None
    ) -> Self:
        """Compares the two cleaned values if they are known, and otherwise the written ones."""
        one, other = cleaned or (left, right)
        lefts, rights = [Span(left, False)], [Span(right, False)]
        if left and left.casefold().split() == right.casefold().split():
            relation = "same"
        elif not one or not other:
            relation = "missing"
        elif one == other:
            relation = "equivalent"
        else:
            relation, (lefts, rights) = "different", _differences(left, right, one, other)
        return cls(attribute, _joined(lefts), _joined(rights), relation)

    @property
    def sides(self) -> _Marked:
        return self.left, self.right


def _differences(left: str, right: str, left_cleaned: str, right_cleaned: str) -> _Marked:
    """Marks punctuation only where nothing else differs, as between 5 and -5."""
    pieces = _Pieces.as_cleaned(left, left_cleaned), _Pieces.as_cleaned(right, right_cleaned)
    lefts, rights = (
        [Span(text, differs and bool(_WORD.search(text))) for text, differs in side]
        for side in _marked(*pieces, are_words=True)
    )
    if any(span.differs for span in lefts + rights):
        return lefts, rights
    return _marked(*(_Pieces.as_written(_PIECES.findall(x)) for x in (left, right)), are_words=True)


def _marked(lefts: _Pieces, rights: _Pieces, *, are_words: bool) -> _Marked:
    """Aligns words first, and then the characters of what lies between the shared ones."""
    edits = LCSseq.editops(lefts.keys[:_ALIGNED_PIECES], rights.keys[:_ALIGNED_PIECES])
    shared = [tuple(each) for each in edits.as_matching_blocks()]
    marked: _Marked = ([], [])
    here = there = 0
    for left, right, size in [*shared, (len(lefts.texts), len(rights.texts), 0)]:
        one, other = "".join(lefts.texts[here:left]), "".join(rights.texts[there:right])
        gap = [Span(one, True)], [Span(other, True)]
        if are_words and _are_alike(one, other):
            gap = _marked(_Pieces.as_written(one), _Pieces.as_written(other), are_words=False)
        here, there = left + size, right + size
        marked[0].extend([*gap[0], Span("".join(lefts.texts[left:here]), False)])
        marked[1].extend([*gap[1], Span("".join(rights.texts[right:there]), False)])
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
    """There is a line for each attribute that either record has."""
    empty: list[str]

    @classmethod
    def of(cls, project: Project, pair: RefPair, records: Sequence[RecordValues] = ()) -> Self:
        """Takes the two `records` from a caller that has read them already."""
        records = records or record_values(project, pair)
        left, right = (record.values for record in records)
        cleaned = cleaned_values(project, *records)
        filled = [name for name in left if left[name] or right[name]]
        lines = [Line.of(name, left[name], right[name], cleaned.get(name)) for name in filled]
        return cls(pair, lines, [name for name in left if name not in filled])

    @property
    def fields(self) -> dict[str, str]:
        return pair_fields(self.pair)

    @property
    def key(self) -> str:
        """Gives the name by which the desk's script knows the pair."""
        return json.dumps(self.fields)
