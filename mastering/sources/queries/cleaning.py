"""Tells what cleaning made of the values."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.http import Http404

from mastering.engine.core.records import RecordRef
from mastering.projects.models import Project
from mastering.projects.sql import listed
from mastering.sources.files import IGNORED_FILE
from mastering.sources.models import PreparedRun


class BadValue(NamedTuple):
    attribute: str
    value: str
    """This is one of the ways that it was written."""
    reason: str
    records: int


@dataclass(frozen=True)
class BadValueList:
    """Lists the bad values, the commonest first. A paginator reads only the slice that it shows."""

    run: PreparedRun
    _GROUPS = "FROM file GROUP BY attribute, coalesce(cleaned, value), reason"

    def __len__(self) -> int:
        return int(
            self.run.query(IGNORED_FILE, f"SELECT count(*) FROM (SELECT 1 {self._GROUPS})")[0][0]
        )

    def __getitem__(self, part: slice) -> list[BadValue]:
        sql = (
            f"SELECT attribute, min(value), reason, count(DISTINCT row) {self._GROUPS} "
            "ORDER BY 4 DESC, 1, 2 LIMIT ? OFFSET ?"
        )
        start = part.start or 0
        return [
            BadValue(*row) for row in self.run.query(IGNORED_FILE, sql, [part.stop - start, start])
        ]


@dataclass(frozen=True)
class Cell:
    written: list[str]
    prepared: list[str]
    reasons: list[str]
    """These say why some of what was written counts as missing."""


@dataclass(frozen=True)
class PreparedList:
    """Lists records, with a cell for each cleaned attribute. A paginator reads only its slice."""

    run: PreparedRun
    containing: str = ""

    @cached_property
    def _found(self) -> list[int] | range:
        if not self.containing:
            return range(self.run.record_count)
        return [*map(int, self.run.records.rows_holding_in_any_form(self.containing))]

    def __len__(self) -> int:
        return len(self._found)

    def __getitem__(self, part: slice) -> list[tuple[RecordRef, list[Cell]]]:
        rows, files = list(self._found[part]), self.run.records
        written, prepared = (read(np.array(rows, int)) for read in (files.originals, files.cleaned))
        reasons = defaultdict(list)
        sql = f"SELECT row, attribute, reason FROM file WHERE row IN {listed(rows)} ORDER BY row"
        for row, name, reason in self.run.query(IGNORED_FILE, sql):
            reasons[row, name].append(reason)
        return [
            (
                written.ref(at),
                [
                    Cell(written.values[name][at].as_py(), values[at].as_py(), reasons[row, name])
                    for name, values in prepared.values.items()
                    if name in written.values
                ],
            )
            for at, row in enumerate(rows)
        ]


def run_or_404(project: Project) -> PreparedRun:
    run = PreparedRun.current(project)
    if run is None or run.has_newer_data:
        raise Http404("The values have not been cleaned since the last change.")
    return run
