"""Holds a term as the editor shows it: an attribute, a comparison and its settings."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Self

from django.http import QueryDict

from mastering.engine.blocking import model as blocking
from mastering.engine.blocking.model import (
    NEAREST_BY,
    Equal,
    Function,
    Key,
    Nearest,
    Prefix,
    SameKey,
    Similar,
    Term,
    Unit,
    Window,
    Within,
)
from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Tokenizer
from mastering.engine.preparing.pieces import Piece

WHOLE_RECORD = ""


@dataclass(frozen=True)
class Comparison:
    group: str
    label: str
    unit: str | None = None
    """The term's number counts these. It is None if the term takes no number."""
    usual: str = ""
    tokenizers: tuple[Tokenizer, ...] = ()


_WINDOWS = {f"window {piece}": piece for piece in Piece}
COMPARISONS = {
    "equal": Comparison("Keys", "is the same"),
    "prefix": Comparison("Keys", "starts with the same", "characters", "3"),
    Key.SOUND: Comparison("Keys", "sounds the same"),
    Key.DIGITS: Comparison("Keys", "has the same digits"),
    Key.EMAIL_NAME: Comparison("Keys", "is the same before the @"),
    Key.SORTED_NAMES: Comparison("Keys", "has the same names, sorted"),
    Key.FIRST_WORD: Comparison("Keys", "has the same first word"),
    Key.PO_BOX: Comparison("Keys", "has the same PO box"),
    **{
        kind: Comparison("Window keys", f"has the same {piece.label}", "characters at most", "4")
        for kind, piece in _WINDOWS.items()
    },
    Function.COSINE: Comparison("Similarity", "has a cosine of at least", "%", "70", (*Tokenizer,)),
    Function.JACCARD: Comparison(
        "Similarity", "has a Jaccard of at least", "%", "60", (*Tokenizer,)
    ),
    Unit.ABSOLUTE: Comparison("Tolerance", "differs by at most", "", "1"),
    Unit.PERCENT: Comparison("Tolerance", "differs by a share of at most", "%", "5"),
    Unit.DAYS: Comparison("Tolerance", "is a date within", "days", "7"),
    Unit.KILOMETRES: Comparison("Tolerance", "is a place within", "km", "1"),
    "nearest": Comparison("Neighbours", "is among the most similar", "rows", "5", NEAREST_BY),
}


@dataclass(frozen=True)
class TermDraft:
    id: int = field(compare=False)
    """Names its fields, and stays with it as it moves, so that the focus does too."""
    attribute: str
    kind: str = "equal"
    number: str = ""
    tokenizer: str = ""
    idf: bool = False
    pattern: str = ""
    is_null: bool = False

    @classmethod
    def of(cls, id: int, term: Term) -> Self:
        if isinstance(term, Nearest):
            return cls(id, term.attribute or WHOLE_RECORD, "nearest", str(term.k), term.tokenizer)
        draft = cls(id, term.attribute, is_null=term.is_null)
        match term:
            case Prefix():
                return replace(draft, kind="prefix", number=str(term.length))
            case SameKey():
                return replace(draft, kind=term.key)
            case Window():
                return replace(draft, kind=f"window {term.piece}", number=str(term.length or ""))
            case Within():
                return replace(draft, kind=term.unit, number=f"{term.tolerance:.15g}")
            case Similar():
                draft = replace(draft, kind=term.function, number=f"{term.threshold * 100:.10g}")
                return replace(draft, tokenizer=term.tokenizer, idf=term.idf, pattern=term.pattern)
        return draft

    @classmethod
    def posted(cls, data: QueryDict, id: int) -> Self:
        attribute, kind, number, tokenizer, pattern = (
            data.get(f"{name}-{id}", "").replace("\0", "")
            for name in ("attribute", "kind", "number", "tokenizer", "pattern")
        )
        kind = kind if kind in COMPARISONS else "equal"
        idf, is_null = (f"{name}-{id}" in data for name in ("idf", "is_null"))
        return cls(id, attribute, kind, number, tokenizer, idf, pattern, is_null)

    @property
    def comparison(self) -> Comparison:
        return COMPARISONS[self.kind]

    @property
    def is_similarity(self) -> bool:
        return self.kind in (*Function,)

    def retyped(self) -> Self:
        """Gives the term with the usual settings of its new kind."""
        tokenizer = next(iter(self.comparison.tokenizers), "")
        usual = replace(self, number=self.comparison.usual, tokenizer=tokenizer, pattern="")
        return replace(
            usual, idf=self.is_similarity, is_null=self.is_null and self.kind != "nearest"
        )

    def parse(self) -> Term:
        subject, attribute, is_null = f'"{self.comparison.label}"', self.attribute, self.is_null
        if self.kind == "nearest":
            k = whole_number(self.number, blocking.MAX_NEIGHBOURS, subject)
            return Nearest(attribute or None, k, self._tokenizer())
        if attribute == WHOLE_RECORD:
            raise InputError(f"{subject} needs one column, not the whole row.")
        if self.kind == "prefix":
            length = whole_number(self.number, blocking.MAX_PREFIX, subject)
            return Prefix(attribute, length, is_null=is_null)
        if self.kind in _WINDOWS:
            most = whole_number(self.number, blocking.MAX_PREFIX, subject) if self.number else None
            return Window(attribute, _WINDOWS[self.kind], most, is_null=is_null)
        if self.kind in (*Key,):
            return SameKey(attribute, Key(self.kind), is_null=is_null)
        if self.kind in (*Unit,):
            tolerance = _number(self.number, 0, blocking.MAX_TOLERANCE, subject)
            return Within(attribute, tolerance, Unit(self.kind), is_null=is_null)
        if self.is_similarity:
            threshold = round(_number(self.number, 1, 100, subject) / 100, 12)
            pattern = self.pattern if self.tokenizer == Tokenizer.REGEX else ""
            if len(pattern) > blocking.MAX_PATTERN:
                raise InputError(f"a pattern may have {blocking.MAX_PATTERN} characters at most.")
            settings = (Function(self.kind), self._tokenizer(), self.idf, pattern)
            return Similar(attribute, threshold, *settings, is_null=is_null)
        return Equal(attribute, is_null=is_null)

    def _tokenizer(self) -> Tokenizer:
        offered = self.comparison.tokenizers
        return Tokenizer(self.tokenizer) if self.tokenizer in offered else offered[0]


def whole_number(text: str, most: int, subject: str) -> int:
    digits = re.sub(r"[,. _](?=\d{3}\b)", "", text.strip())
    if not (digits.isdecimal() and len(digits) < 20 and 1 <= int(digits) <= most):
        raise InputError(f"{subject} needs a whole number from 1 to {most:,}.")
    return int(digits)


def _number(text: str, least: int, most: int, subject: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        raise InputError(f"{subject} needs a number from {least} to {most:,}, such as 2.5.")
    return number
