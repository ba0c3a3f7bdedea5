"""Defines the blocking model: clauses joined by OR, of terms joined by AND."""

from enum import StrEnum
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from mastering.engine.core.errors import InputError
from mastering.engine.core.references import AttributeName
from mastering.engine.core.schema import Tokenizer
from mastering.engine.preparing.pieces import Piece

MAX_CLAUSES = 30
MAX_TERMS = 8
MAX_NEIGHBOURS = 100
MAX_PREFIX = 100
MAX_PATTERN = 100
MAX_TOLERANCE = 10**15
MAX_PAIR_BUDGET = 10**9
USUAL_PAIR_BUDGET = 10_000_000
CROWD = 200
"""A block of more records than this is a crowd."""
CHAIN_LINKS = 10
NEAREST_BY = (Tokenizer.TRIGRAMS, Tokenizer.SIXGRAMS, Tokenizer.WORDS)


class Key(StrEnum):
    SOUND = "sound"
    DIGITS = "digits"
    EMAIL_NAME = "email name"
    SORTED_NAMES = "sorted names"
    FIRST_WORD = "first word"
    PO_BOX = "PO box"


class Function(StrEnum):
    COSINE = "cosine"
    JACCARD = "jaccard"


class Unit(StrEnum):
    ABSOLUTE = "absolute"
    PERCENT = "percent"
    DAYS = "days"
    KILOMETRES = "km"


class _Spec(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class _Test(_Spec, frozen=True, kw_only=True, tag_field="kind"):
    """Any two records pass or fail this term by themselves. Any two of their values may pass it."""

    is_null: bool = False
    """Tells whether it also passes when either record has no value."""

    def __str__(self) -> str:
        return f"{self._condition()} (or empty)" if self.is_null else self._condition()

    def _condition(self) -> str:
        raise NotImplementedError


class Equal(_Test, frozen=True, tag="equal"):
    attribute: AttributeName

    def _condition(self) -> str:
        return f"same {self.attribute}"


class Prefix(_Test, frozen=True, tag="prefix"):
    attribute: AttributeName
    length: Annotated[int, Meta(ge=1, le=MAX_PREFIX)]

    def _condition(self) -> str:
        return f"same first {self.length} of {self.attribute}"


class SameKey(_Test, frozen=True, tag="key"):
    attribute: AttributeName
    key: Key

    def _condition(self) -> str:
        return f"same {self.key} of {self.attribute}"


class Window(_Test, frozen=True, tag="window"):
    """Tests one piece of a window key. A clause of several is the whole key."""

    attribute: AttributeName
    piece: Piece
    length: Annotated[int, Meta(ge=1, le=MAX_PREFIX)] | None = None
    """With None, the whole piece counts."""

    def _condition(self) -> str:
        most = f" (up to {self.length})" if self.length else ""
        return f"same {self.piece.label}{most} of {self.attribute}"


class Similar(_Test, frozen=True, tag="similar"):
    attribute: AttributeName
    threshold: Annotated[float, Meta(gt=0, le=1)]
    function: Function = Function.COSINE
    tokenizer: Tokenizer = Tokenizer.WORDS
    idf: bool = True
    pattern: Annotated[str, Meta(max_length=MAX_PATTERN)] = ""
    """The regex tokenizer cuts wherever this matches."""

    def _condition(self) -> str:
        tokens = f"pieces cut at {self.pattern}" if self.pattern else self.tokenizer
        how = f"{self.function} of {tokens}{', IDF' if self.idf else ''}"
        return f"{self.attribute} at least {self.threshold * 100:g}% alike ({how})"


class Within(_Test, frozen=True, tag="within"):
    attribute: AttributeName
    tolerance: Annotated[float, Meta(ge=0, le=MAX_TOLERANCE)]
    unit: Unit = Unit.ABSOLUTE

    def _condition(self) -> str:
        unit = {Unit.ABSOLUTE: "", Unit.PERCENT: "%"}.get(self.unit, f" {self.unit}")
        return f"{self.attribute} within {self.tolerance:,.10g}{unit}"


class Nearest(_Spec, frozen=True, tag="nearest", tag_field="kind"):
    """Finds a record's `k` nearest in each source, among those that share the clause's keys."""

    attribute: AttributeName | None
    """With None, the whole record is searched."""
    k: Annotated[int, Meta(ge=1, le=MAX_NEIGHBOURS)]
    tokenizer: Tokenizer = Tokenizer.TRIGRAMS

    def __str__(self) -> str:
        rows = "most similar row" if self.k == 1 else f"{self.k} most similar rows"
        if self.tokenizer is not Tokenizer.TRIGRAMS:
            of = self.attribute or "the whole row"
            return f"each row's {rows} by the {self.tokenizer} of {of}"
        return f"each row's {rows}{f' by {self.attribute}' if self.attribute else ''}"


KeyTerm = Equal | Prefix | SameKey | Window
TestTerm = KeyTerm | Similar | Within
Term = TestTerm | Nearest


class Clause(_Spec, frozen=True, omit_defaults=True):
    terms: Annotated[tuple[Term, ...], Meta(min_length=1, max_length=MAX_TERMS)]
    chains: bool = False
    """Tells whether a crowd's records are paired only with the next `CHAIN_LINKS` of them."""

    @property
    def nearest(self) -> Nearest | None:
        return next((term for term in self.terms if isinstance(term, Nearest)), None)

    @property
    def keys(self) -> list[KeyTerm]:
        """Gives the terms whose keys any two records that pass must share."""
        return [term for term in self.terms if isinstance(term, KeyTerm) and not term.is_null]

    def __str__(self) -> str:
        return " and ".join(map(str, self.terms)) + " (crowds in chains)" * self.chains


class BlockingModel(_Spec, frozen=True):
    clauses: Annotated[tuple[Clause, ...], Meta(min_length=1, max_length=MAX_CLAUSES)]
    group_identical: bool = False
    """Tells whether identical records are compared once, as a group."""
    pair_budget: Annotated[int, Meta(ge=1, le=MAX_PAIR_BUDGET)] = USUAL_PAIR_BUDGET
    """A run may have no more pairs to score than this."""
    format: Literal[1] = 1

    @property
    def is_by_keys(self) -> bool:
        return all(isinstance(term, KeyTerm) for clause in self.clauses for term in clause.terms)


def parse_blocking_model(data: object) -> BlockingModel:
    try:
        return msgspec.convert(data, BlockingModel)
    except msgspec.ValidationError as error:
        raise InputError(f"The blocking model is not valid: {error}.") from error
