"""Tells what an equality rule would do, for the editor."""

from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.backends.components import lowest_connected
from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.core.arrays import Ints
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.rules.data import Data
from mastering.engine.rules.equality import links_by_rule
from mastering.engine.rules.expressions import RuleError
from mastering.engine.rules.names import conditions_of
from mastering.engine.settings import Matching, Outputs
from mastering.projects.models import Project
from mastering.projects.services.engine import backend_of
from mastering.sources.derived import derived, save_value, value_in
from mastering.sources.models import PreparedRun, RunWithRecords
from mastering.sources.prepared import row_pieces, stored_records
from mastering.sources.queries import current_schema
from mastering.sources.queries.records import RecordValues, record_values
from mastering.sources.store import load_tables

_LARGEST_SHOWN = 3


@dataclass
class RulePreview:
    text: str
    error: str = ""
    position: int = 0
    sets: int | None = None
    """Counts the sets, single records too. It is None until the values have been cleaned."""
    sets_of_several: int = 0
    largest: list[tuple[int, RecordValues]] = field(default_factory=list)

    @property
    def around_error(self) -> tuple[str, str, str]:
        word, space, rest = self.text[self.position :].partition(" ")
        return self.text[: self.position], word or " ", space + rest


def data_for_a_job(run: RunWithRecords, cleaned: Records) -> Data:
    """Gives a run's data, and reads only the originals that are asked for."""
    tables = cache(lambda: load_tables(run.schema_version))
    return Data(run.records.originals_on_demand(cleaned), cleaned, tables, run.records.ignored)


def stored_data(run: RunWithRecords, cleaned: Dataset[Records], outputs: Outputs) -> Dataset[Data]:
    """Gives a run's data on any backend.

    Another backend than memory cannot ask for more, so it is sent all that it may need.
    """
    if cleaned.backend is IN_MEMORY:
        return cleaned.map(partial(data_for_a_job, run))
    files, feeds = run.records, (x for each in cleaned.schema.sources for x in each.feeds.values())
    names_columns = outputs.matching.rules or outputs.first_ids_from
    needs_tables = names_columns and any(len(feed.columns) > 1 for feed in feeds)

    def piece(rows: Ints | None) -> tuple[Records, pa.Table, dict[str, SourceTable]]:
        originals = files.originals(rows)
        tables = load_tables(run.schema_version, originals) if needs_tables else {}
        return originals, files.ignored(rows), tables

    pieces = cleaned.backend.distribute(map(piece, row_pieces(files, cleaned.backend)))
    return cleaned.join(
        cleaned.beside(pieces), lambda own, x: Data.of(x[0], Prepared(own, x[1]), x[2].copy)
    )


def read_rules(project: Project, rules: tuple[str, ...]) -> list[RulePreview]:
    """Gives previews with the rules' errors, and no figures yet."""
    schema, previews = current_schema(project), [*map(RulePreview, rules)]
    for preview in previews:
        try:
            conditions_of(preview.text, schema)
        except RuleError as error:
            preview.error, preview.position = str(error), error.position
        except InputError as error:
            preview.error = str(error)
    return previews


def with_figures(project: Project, previews: list[RulePreview]) -> list[RulePreview]:
    """Counts the sets that each sound rule makes, once the values are cleaned."""
    run, sound = PreparedRun.current(project), tuple(x.text for x in previews if not x.error)
    if run is None or run.has_newer_data or not sound:
        return previews
    found = value_in(_sets(run, sound), dict[str, _Sets | str])

    def filled(preview: RulePreview) -> RulePreview:
        if isinstance(sets := found.get(preview.text, preview.error), str):
            return replace(preview, error=sets)
        refs = run.records.refs_at(row for _, row in sets.largest)
        records = record_values(project, [refs[row] for _, row in sets.largest])
        largest = [(size, each) for (size, _), each in zip(sets.largest, records, strict=True)]
        return replace(preview, sets=sets.every, sets_of_several=sets.several, largest=largest)

    return [*map(filled, previews)]


class _Sets(NamedTuple):
    every: int
    several: int
    largest: list[tuple[int, int]]
    """Each has its size, and the row of its first record."""


@derived("Count the groups")
def _sets(run: PreparedRun, folder: Path, rules: tuple[str, ...]) -> None:
    found: dict[str, _Sets | str] = {}
    with backend_of(run.project) as backend:
        records = stored_records(run.records, backend)
        data = stored_data(run, records, Outputs(matching=Matching(rules=rules)))
        for rule in rules:
            try:
                (links,) = links_by_rule(data, (rule,))
                sizes = np.bincount(lowest_connected(records, links).whole())
            except InputError as error:
                found[rule] = str(error)
                continue
            several = np.flatnonzero(sizes > 1)
            firsts = several[np.argsort(-sizes[several], kind="stable")[:_LARGEST_SHOWN]].tolist()
            largest = [(int(sizes[row]), row) for row in firsts]
            found[rule] = _Sets(int(np.count_nonzero(sizes)), len(several), largest)
    save_value(folder, found)
