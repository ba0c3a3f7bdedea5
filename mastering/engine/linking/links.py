"""Holds what linking gives: each row's best candidates and status, as tables and questions."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.records import Records
from mastering.engine.linking.answers import Answer, Values, values_at
from mastering.engine.linking.model import LinkModel
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.preparing.formats import DateDoubt

SHOWN = 3
"""This many candidates are kept for each row."""
LINK_COLUMNS = ("match_status", "match_id", "match_score", "runner_up_id", "runner_up_score")


class Status(StrEnum):
    MATCH = "match"
    REVIEW = "review"
    NONE = "none"


SHEETS = {Status.MATCH: "Matched", Status.REVIEW: "To review", Status.NONE: "Unmatched"}


class Candidate(NamedTuple):
    id: str
    score: float
    columns: dict[str, str | None]


class Question(NamedTuple):
    row: int
    """This is the first row of the file that has these values."""
    rows: int
    """The answer settles this many rows."""
    values: Values
    candidates: list[Candidate]

    def answered(self, match_id: str | None) -> Answer:
        """Makes the answer that names a match. None stands for "None of these"."""
        if match_id is None:
            return Answer.none_of(self.values, (each.id for each in self.candidates))
        return Answer(self.values, match_id)


@dataclass(frozen=True)
class Links:
    """Rows with the same values form a group, which is scored, asked and answered as one."""

    reference: ReferenceList
    model: LinkModel
    originals: Records
    """These hold the first row of each group."""
    group_of: Ints
    """Each row of the file has its group. The other arrays have an entry for each group."""
    candidates: Ints
    """These are rows of the list, the best first, padded with -1."""
    scores: Floats
    statuses: np.ndarray
    is_answered: Mask
    lost_answers: list[Answer]
    """These answers name a match that is no longer in the list."""
    date_doubts: list[DateDoubt]

    def counts(self) -> dict[Status, int]:
        sizes = np.bincount(self.group_of, minlength=len(self.statuses))
        return {each: int(sizes[self.statuses == each].sum()) for each in Status}

    def candidates_of(self, row: int) -> list[Candidate]:
        """Gives a row's best candidates, whatever its status."""
        group = self.group_of[row]
        listed = self.candidates[group][self.candidates[group] >= 0]
        ids, columns = self.reference.ids.take(listed), self.reference.columns.take(listed)
        scores = self.scores[group, : len(listed)].round(4).tolist()
        return [*map(Candidate, ids.to_pylist(), scores, columns.to_pylist())]

    def status_of(self, row: int) -> Status:
        return Status(self.statuses[self.group_of[row]])

    def questions(self, count: int) -> list[Question]:
        """Gives first those whose answers are expected to correct the most rows."""
        _, firsts, sizes = np.unique(self.group_of, return_index=True, return_counts=True)
        is_match = self.statuses == Status.MATCH
        wrong = np.where(is_match, 1 - self.scores[:, 0], self.scores.sum(axis=1))
        is_open = (~self.is_answered | (self.statuses == Status.REVIEW)) & (
            self.candidates[:, 0] >= 0
        )
        order = np.argsort(-wrong * sizes, kind="stable")
        rows = firsts[order[is_open[order]][:count]]
        return [
            Question(x, int(sizes[group]), values_at(self.originals, group), self.candidates_of(x))
            for x, group in zip(rows.tolist(), self.group_of[rows].tolist(), strict=True)
        ]

    def listed_rows(self, place: int) -> pa.Array:
        """Gives each row the list's row of its best candidate (0) or runner-up (1), or null."""
        rows = self.candidates[:, place]
        return pa.array(rows, mask=(rows < 0) | (self.statuses == Status.NONE)).take(self.group_of)

    def sheets(self, rows: pa.Table) -> dict[str, pa.Table]:
        """Parts `table` into the sheets of the workbook."""
        table, statuses = self.table(rows), self.statuses[self.group_of]
        return {title: table.filter(statuses == status) for status, title in SHEETS.items()}

    def table(
        self, rows: pa.Table, ids: pa.Array | None = None, listed: pa.Table | None = None
    ) -> pa.Table:
        """Gives `links.csv`. `ids` and `listed` may stand in for the list's ids and columns."""
        ids = self.reference.ids if ids is None else ids
        listed = self.reference.columns if listed is None else listed
        added = [pa.array(self.statuses, pa.string()).take(self.group_of)]
        for place in (0, 1):
            chosen, scores = self.listed_rows(place), self.scores[self.group_of, place]
            is_null = chosen.is_null().to_numpy(zero_copy_only=False)
            added += [ids.take(chosen), pa.array(scores.astype(float).round(4), mask=is_null)]
        listed = listed.take(self.listed_rows(0))
        taken = {each.casefold() for each in LINK_COLUMNS}
        fields = [
            *(x.with_name(free_name(x.name, "file", taken)) for x in rows.schema),
            *map(pa.field, LINK_COLUMNS, (each.type for each in added)),
            *(
                x.with_name(free_name(x.name, "list", taken)).with_nullable(True)
                for x in listed.schema
            ),
        ]
        return pa.table([*rows.columns, *added, *listed.columns], schema=pa.schema(fields))


def free_name(name: str, where: str, taken: set[str]) -> str:
    """Gives a column a name that no other has, and notes it as taken."""
    while name.casefold() in taken:
        name = f"{name} (in the {where})"
    taken.add(name.casefold())
    return name
