"""Holds the blocking model while a manager edits it: what was typed, valid or not.

The page posts all of it each time, so the server keeps no draft.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, groupby
from typing import Self

from django.http import QueryDict

from mastering.blocking.term_drafts import TermDraft, whole_number
from mastering.engine.blocking import model as blocking
from mastering.engine.blocking.advice import clause_advice
from mastering.engine.blocking.model import BlockingModel, Clause
from mastering.engine.blocking.people_keys import people_keys
from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Schema


@dataclass
class Draft:
    clauses: list[list[TermDraft]]
    group_identical: bool = False
    pair_budget: str = f"{blocking.USUAL_PAIR_BUDGET:,}"
    chains: bool = False
    """The page has one box for all the clauses."""

    @classmethod
    def of(cls, model: BlockingModel) -> Self:
        draft = cls([], model.group_identical, f"{model.pair_budget:,}")
        draft.chains = any(clause.chains for clause in model.clauses)
        for clause in model.clauses:
            draft._append(clause)
        return draft

    @classmethod
    def posted(cls, data: QueryDict) -> Self:
        ids = [each for each in data.getlist("term") if each.isdecimal() and len(each) < 6]
        clauses = groupby(dict.fromkeys(ids), key=lambda each: data.get(f"clause-{each}"))
        return cls(
            [[TermDraft.posted(data, int(each)) for each in terms] for _, terms in clauses],
            "group_identical" in data,
            data.get("pair_budget", cls.pair_budget),
            "chains" in data,
        )

    def edit(self, command: str, schema: Schema) -> None:
        """Applies a button or a drag: a verb, its term's id, and for some another term's id."""
        verb, *ids = command.split() or [""]
        places = {
            str(t.id): (c, n) for c, terms in enumerate(self.clauses) for n, t in enumerate(terms)
        }
        new = TermDraft(self._new_id(), next((each.name for each in schema.compared), ""))
        if verb == "add-clause":
            self.clauses.append([new])
        elif verb == "add-people-keys":
            for clause in people_keys(schema):
                if str(clause) not in map(str, map(_clause_if_valid, self.clauses)):
                    self._append(clause)
        elif ids and all(each in places for each in ids):
            self._edit_term(verb, *places[ids[0]], places[ids[-1]], new)
        self.clauses = [terms for terms in self.clauses if terms]

    def _edit_term(
        self, verb: str, c: int, n: int, target: tuple[int, int], new: TermDraft
    ) -> None:
        clauses, terms = self.clauses, self.clauses[c]
        match verb:
            case "add":
                terms.insert(n + 1, new)
            case "remove":
                del terms[n]
            case "retype":
                terms[n] = terms[n].retyped()
            case "or":
                clauses[c : c + 1] = [terms[:n], terms[n:]]
            case "and" if c > 0:
                clauses[c - 1] += clauses.pop(c)
            case "up" if n > 0:
                terms.insert(n - 1, terms.pop(n))
            case "up" if c > 0:
                clauses[c - 1].append(terms.pop(n))
            case "down" if n + 1 < len(terms):
                terms.insert(n + 1, terms.pop(n))
            case "down" if c + 1 < len(clauses):
                clauses[c + 1].insert(0, terms.pop(n))
            case "before" | "after" if target != (c, n):
                others = clauses[target[0]]
                anchor, moved = others[target[1]], terms.pop(n)
                others.insert(
                    [each.id for each in others].index(anchor.id) + (verb == "after"), moved
                )

    def parse(self) -> BlockingModel:
        if not 1 <= len(self.clauses) <= blocking.MAX_CLAUSES:
            raise InputError(f"A blocking model needs from 1 to {blocking.MAX_CLAUSES} clauses.")
        clauses = []
        for number, terms in enumerate(self.clauses, 1):
            try:
                clauses.append(_clause(terms, chains=self.chains))
            except InputError as error:
                raise InputError(f"Clause {number}: {error}") from error
        budget = whole_number(self.pair_budget, blocking.MAX_PAIR_BUDGET, "The pair budget")
        return BlockingModel(tuple(clauses), self.group_identical, budget)

    def with_advice(self, lengths: Mapping[str, float]) -> list[tuple[list[TermDraft], list[str]]]:
        parsed = ((terms, _clause_if_valid(terms)) for terms in self.clauses)
        return [(terms, [*clause_advice(each, lengths)] if each else []) for terms, each in parsed]

    def _append(self, clause: Clause) -> None:
        ids = count(self._new_id())
        self.clauses.append([TermDraft.of(next(ids), term) for term in clause.terms])

    def _new_id(self) -> int:
        return 1 + max((term.id for terms in self.clauses for term in terms), default=0)


def _clause(terms: list[TermDraft], *, chains: bool = False) -> Clause:
    if len(terms) > blocking.MAX_TERMS:
        raise InputError(f"it may have at most {blocking.MAX_TERMS} terms.")
    parsed = tuple(term.parse() for term in terms)
    return Clause(parsed, chains and not Clause(parsed).nearest)


def _clause_if_valid(terms: list[TermDraft]) -> Clause | None:
    with suppress(InputError):
        return _clause(terms)
    return None
