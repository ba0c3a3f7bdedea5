"""The blocking model while a manager edits it: what was typed, valid or not.

The page posts every term with the number of its clause, so the server keeps no draft.
"""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self, assert_never

from django.http import QueryDict

from mastering.engine.blocking import model as blocking
from mastering.engine.blocking.model import (
    BlockingModel,
    Clause,
    Cosine,
    Equal,
    Nearest,
    Prefix,
    Term,
)
from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Tokenizer

WHOLE_RECORD = ""


@dataclass(frozen=True)
class Comparison:
    label: str
    unit: str = ""
    """What the term's number counts; empty if it takes none."""
    usual: int = 0
    most: int = 0


COMPARISONS = {
    "equal": Comparison("is the same"),
    "prefix": Comparison("starts with the same", "characters", 3, blocking.MAX_PREFIX),
    "cosine trigrams": Comparison("has similar spelling", "% or more", 70, 100),
    "cosine words": Comparison("has similar words", "% or more", 70, 100),
    "nearest trigrams": Comparison(
        "is nearest by spelling", "neighbours", 5, blocking.MAX_NEIGHBOURS
    ),
    "nearest words": Comparison("is nearest by words", "neighbours", 5, blocking.MAX_NEIGHBOURS),
}


@dataclass(frozen=True)
class TermDraft:
    attribute: str
    kind: str = "equal"
    number: str = ""

    @classmethod
    def of(cls, term: Term) -> Self:
        attribute = term.attribute or WHOLE_RECORD
        match term:
            case Equal():
                return cls(attribute)
            case Prefix():
                return cls(attribute, "prefix", str(term.length))
            case Cosine():
                return cls(attribute, f"cosine {term.tokenizer}", f"{term.threshold * 100:g}")
            case Nearest():
                return cls(attribute, f"nearest {term.tokenizer}", str(term.k))
            case _:
                assert_never(term)

    @property
    def comparison(self) -> Comparison:
        return COMPARISONS[self.kind]

    def parse(self) -> Term:
        kind, _, tokenizer = self.kind.partition(" ")
        if kind == "cosine":
            return Cosine(self.attribute or None, self._number(float) / 100, Tokenizer(tokenizer))
        if kind == "nearest":
            return Nearest(self.attribute or None, int(self._number(int)), Tokenizer(tokenizer))
        if self.attribute == WHOLE_RECORD:
            raise InputError(
                f'"{self.comparison.label}" needs one attribute, not the whole record.'
            )
        return (
            Equal(self.attribute)
            if kind == "equal"
            else Prefix(self.attribute, int(self._number(int)))
        )

    def _number(self, parse: type[float]) -> float:
        try:
            number = parse(self.number)
        except ValueError:
            number = 0
        if not 1 <= number <= self.comparison.most:
            raise InputError(
                f'"{self.comparison.label}" needs a whole number from 1 to {self.comparison.most}.'
            )
        return number


@dataclass
class Draft:
    clauses: list[list[TermDraft]]

    @classmethod
    def of(cls, model: BlockingModel) -> Self:
        return cls([[TermDraft.of(term) for term in clause.terms] for clause in model.clauses])

    @classmethod
    def posted(cls, data: QueryDict) -> Self:
        rows = zip(*map(data.getlist, ("clause", "attribute", "kind", "number")), strict=False)
        known = (row for row in rows if row[2] in COMPARISONS)
        clauses = groupby(known, key=lambda row: row[0])
        return cls([[TermDraft(*row[1:]) for row in terms] for _, terms in clauses])

    def edit(self, command: str, attribute: str) -> None:
        """Apply a button: `add`, `add 0` (to a clause), `remove 0 1` or `retype 0 1` (a term)."""
        if command == "add":
            self.clauses.append([TermDraft(attribute)])
        for c, terms in enumerate(self.clauses):
            if command == f"add {c}":
                terms.append(TermDraft(attribute))
            for t, term in enumerate(terms):
                if command == f"retype {c} {t}":
                    terms[t] = replace(term, number=str(term.comparison.usual))
                if command == f"remove {c} {t}":
                    del terms[t]
        self.clauses = [terms for terms in self.clauses if terms]

    def parse(self) -> BlockingModel:
        if not 1 <= len(self.clauses) <= blocking.MAX_CLAUSES:
            raise InputError(f"A blocking model needs from 1 to {blocking.MAX_CLAUSES} clauses.")
        clauses = []
        for number, terms in enumerate(self.clauses, 1):
            try:
                if len(terms) > blocking.MAX_TERMS:
                    raise InputError(f"it may have at most {blocking.MAX_TERMS} terms.")
                clauses.append(Clause(tuple(term.parse() for term in terms)))
            except InputError as error:
                raise InputError(f"Clause {number}: {error}") from error
        return BlockingModel(tuple(clauses))
