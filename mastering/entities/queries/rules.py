"""Tells what an equality rule would do, for the editor."""

from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pyarrow as pa

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.core.arrays import Ints
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef, Records, SourceTable
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.rules.data import Data
from mastering.engine.rules.equality import links_by_rule
from mastering.engine.rules.expressions import RuleError
from mastering.engine.rules.names import conditions_of
from mastering.engine.settings import Outputs
from mastering.projects.models import Project
from mastering.sources.models import PreparedRun, RunWithRecords
from mastering.sources.prepared import row_pieces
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


def data_of(run: RunWithRecords) -> Data:
    files = run.records
    tables = cache(lambda: load_tables(run.schema_version))
    return Data.of(files.originals(), files.prepared(), tables)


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


def preview_rules(project: Project, rules: tuple[str, ...]) -> list[RulePreview]:
    run, schema = PreparedRun.current(project), current_schema(project)
    loaded = cache(data_of)
    previews = [*map(RulePreview, rules)]
    for preview in previews:
        try:
            conditions_of(preview.text, schema)
            if run and not run.has_newer_data:
                _count_sets(project, loaded(run), preview)
        except RuleError as error:
            preview.error, preview.position = str(error), error.position
        except InputError as error:
            preview.error = str(error)
    return previews


def _count_sets(project: Project, data: Data, preview: RulePreview) -> None:
    (links,) = links_by_rule(data.in_memory(), (preview.text,))
    set_of = links.only().components(len(data.originals))
    _, firsts, sizes = np.unique(set_of, return_index=True, return_counts=True)
    largest = [n for n in np.argsort(-sizes, kind="stable")[:_LARGEST_SHOWN] if sizes[n] > 1]
    refs: list[RecordRef] = [data.originals.ref(firsts[each]) for each in largest]
    preview.sets, preview.sets_of_several = len(sizes), int((sizes > 1).sum())
    preview.largest = [*zip(sizes[largest].tolist(), record_values(project, refs), strict=True)]
