"""Filters the current pairs. A paginator reads only the slice that it shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import pyarrow as pa
from django import forms
from django.db.models import TextChoices

from labeling.pairs import queries
from labeling.pairs.queries.review import PairState, states_of, with_records
from mastering.blocking.models import PairRun
from mastering.blocking.store import LEFT_ROW, PAIRS_FILE, RIGHT_ROW
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.learning.categories import (
    Categorized,
    ScoreCategory,
    categorize,
    lowest_scores,
)
from mastering.entities.queries.scores import (
    ScoredRun,
    keys_of,
    numbers,
    threshold_of,
)
from mastering.projects.shapes import Input, about
from mastering.projects.sql import query


class Answered(TextChoices):
    NOT_YET = "none", "Not answered"
    ANY = "any", "Answered"
    WAITING = "waiting", "Waiting for a verifier"
    VERIFIED = "verified", "Verified"
    MATCH = "match", "Match"
    DISTINCT = "distinct", "Distinct"
    UNSURE = "unsure", "Unsure"


class Order(TextChoices):
    UNSURE = "unsure", "Least sure first"
    HIGH = "high", "Highest score first"
    LOW = "low", "Lowest score first"


_ORDERS = {Order.UNSURE: "abs(score - 0.5)", Order.HIGH: "-score", Order.LOW: "score"}


class PairFilter(Input):
    q: Annotated[str, about("Search for text", max_length=200, widget=forms.SearchInput)] = ""
    lowest: Annotated[float, about("Lowest score", ge=0, le=1)] | None = None
    highest: Annotated[float, about("Highest score", ge=0, le=1)] | None = None
    category: Annotated[ScoreCategory | None, about("Strength of the match", unchosen="Any")] = None
    clause: Annotated[int | None, about("Found by clause")] = None
    source: str = ""
    answer: Annotated[Answered | None, about(unchosen="Any")] = None
    person: Annotated[str, about("Answered by")] = ""
    order: Order = Order.UNSURE


def choices_in(run: ScoredRun) -> dict[str, dict[Any, str]]:
    """Gives the choices, with their labels, of the filter's fields that depend on the project."""
    pair_run = run if isinstance(run, PairRun) else run.pair_run
    clauses = pair_run.blocking_version.model.clauses if pair_run else ()
    return {
        "clause": {n: f"{n}: {clause}" for n, clause in enumerate(clauses, 1)},
        "source": {each.name: each.name for each in run.schema_version.schema.sources},
        "person": {each.username: each.username for each in queries.people_of(run.project)},
    }


class Condition(NamedTuple):
    sql: str
    values: Sequence[float]
    """There is one value for each question mark."""


def _either_record(rows: str, values: Sequence[float]) -> Condition:
    return Condition(f"({LEFT_ROW} IN ({rows}) OR {RIGHT_ROW} IN ({rows}))", [*values, *values])


@dataclass
class FoundPair(PairState):
    clauses: int = 0
    category: Categorized | None = None


@dataclass(frozen=True)
class PairList:
    run: ScoredRun
    only: PairFilter

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return int(self._query("count(*)")[0][0])

    def __getitem__(self, part: slice) -> list[FoundPair]:
        start, order = part.start or 0, _ORDERS[self.only.order]
        ending = f"ORDER BY {order}, pair LIMIT {part.stop - start:d} OFFSET {start:d}"
        rows = self._query("pair, clauses, score", ending)
        pairs = self.run.records.pairs_at([row[0] for row in rows])
        threshold, found = threshold_of(self.run), []
        for state, (_, clauses, score) in zip(
            states_of(self.run.project, pairs), rows, strict=True
        ):
            each = FoundPair(state.pair, state.answers, state.label, score, clauses=clauses or 0)
            if score is not None:
                each.category = categorize(score, threshold)
                each.suggested = Verdict.MATCH if score >= threshold else Verdict.DISTINCT
            found.append(each)
        with_records(self.run.project, found)
        return found

    def _conditions(self) -> Iterator[Condition]:
        if self.only.lowest is not None:
            yield Condition("score >= ?", [self.only.lowest])
        if self.only.highest is not None:
            yield Condition("score <= ?", [self.only.highest])
        if self.only.category is not None:
            edges = [*lowest_scores(threshold_of(self.run)).values(), 2]
            yield Condition("? <= score AND score < ?", edges[self.only.category :][:2])
        if self.only.clause is not None:
            yield Condition("(clauses >> (? - 1)) & 1", [self.only.clause])
        if self.only.q:
            yield _either_record("FROM found", [])
        if self.only.source:
            sources = [each.name for each in self.run.schema_version.schema.sources]
            place = sources.index(self.only.source) if self.only.source in sources else -1
            yield _either_record("SELECT row FROM records WHERE source_of = ?", [place])

    def _query(self, select: str, ending: str = "") -> list[Any]:
        conditions = [*self._conditions()]
        where = " AND ".join(["true", *(each.sql for each in conditions)])
        table = "pairs"
        if self.only.answer == Answered.NOT_YET:
            table = "pairs ANTI JOIN said ON pair = number"
        elif self.only.answer or self.only.person:
            # People may answer a pair that blocking never found.
            table = "(SELECT number AS pair FROM said) LEFT JOIN pairs USING (pair)"
        return query(
            f"SELECT {select} FROM {table} WHERE {where} {ending}",
            [value for each in conditions for value in each.values],
            pairs=self.run.folder / PAIRS_FILE,
            records=self.run.records.names_path,
            said=self._said,
            found=self.run.records.rows_holding(self.only.q) if self.only.q else numbers([]),
        )

    @cached_property
    def _said(self) -> pa.Table:
        if not self.only.answer and not self.only.person:
            return numbers([])
        project = self.run.project
        by = {"user__username": self.only.person} if self.only.person else {}
        answers, labels = queries.answers(project), queries.settled(project)
        said: dict[RefPair, Verdict] = {}
        if self.only.answer != Answered.VERIFIED:
            waiting = {"settled_by": None} if self.only.answer == Answered.WAITING else {}
            said |= queries.verdicts_of(answers.filter(**by, **waiting))
        if self.only.answer != Answered.WAITING:
            said |= queries.verdicts_of(labels.filter(**by))
        if (wanted := str(self.only.answer)) in [*Verdict]:
            said = {pair: verdict for pair, verdict in said.items() if verdict == wanted}
        return numbers(keys_of(self.run, said).values())
