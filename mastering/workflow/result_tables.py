"""Exports the clusters, the golden records and each source's rows, with how sure each row is."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
from django.http import Http404

from labeling.clusters.queries import decisions_of
from mastering.engine.backends.dataset import rows_with_ids
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.core.arrays import Ints
from mastering.engine.core.own_columns import CERTAINTY, giving_way, with_certainty
from mastering.engine.core.records import SourceTable
from mastering.engine.core.writing import Rows
from mastering.engine.result import Result
from mastering.engine.survivorship.entities import beside
from mastering.entities.exports import check_rules, published_export
from mastering.entities.models import ClusterRun
from mastering.entities.queries import run_or_404
from mastering.entities.queries.standing import standing_result
from mastering.merging.queries import check_criteria, result_for_merging
from mastering.projects.downloads import Export, rows_of
from mastering.projects.models import Project
from mastering.sources.models import Source
from mastering.sources.store import table_in_pieces


def current_result(project: Project) -> Result:
    return standing_result(run_or_404(project), decisions_of(project))


def _with_golden_records(project: Project) -> Result:
    check_rules(project)
    return current_result(project)


def _source_rows(result: Result, source: Source) -> Iterator[pa.Table]:
    """Gives a source's rows as they are now. Those that the run lacks get no id."""
    records, every, heading = result.originals, result.outcome_of_each.persist(), source.heading
    backend, parties = records.backend, records.schema.parties_of(source.name)
    tables = backend.distribute(table_in_pieces(source, backend.partition_bytes))

    def aligned(rows: Ints, found: pa.Table) -> pa.Table:
        return found.take(pa.array(np.cumsum(rows >= 0) - 1, mask=rows < 0))

    def outcomes_in(name: str) -> Partitions[pa.Table]:
        rows = rows_with_ids(records, name, tables.map(lambda own: own.ids)).persist()
        return rows.join(every.look_up(rows.map(lambda own: own[own >= 0])), aligned)

    def with_ids(table: SourceTable, own: pa.Table, *theirs: pa.Table) -> pa.Table:
        ids = {name: own[name] for name in own.column_names[2 : -len(CERTAINTY)]}
        ids |= {x.id_column: y["entity_id"] for x, y in zip(parties, theirs, strict=True)}
        return with_certainty(beside(giving_way(heading.cells_of(table), ids), ids), own)

    names = [source.name, *(each.name for each in parties)]
    return zip_with(with_ids, tables, *map(outcomes_in, names)).stream()


def tables_to_publish(run: ClusterRun) -> dict[str, Callable[[], Rows]]:
    check_criteria(run)
    result = result_for_merging(run)
    return {
        "clusters": lambda: rows_of(result.clusters()),
        "golden": lambda: rows_of(result.golden()),
        "lineage": lambda: rows_of(result.lineage()),
        "merge-list": lambda: rows_of(result.merge_list()),
    }


RUN_EXPORTS = (
    Export(
        "clusters",
        "Every record, with the id of its entity and how sure it is to belong there.",
        lambda project: rows_of(current_result(project).clusters()),
        run_or_404,
        run=run_or_404,
    ),
    Export(
        "golden",
        "One row for each entity, with its best values.",
        lambda project: rows_of(_with_golden_records(project).golden()),
        check_rules,
        run=run_or_404,
    ),
    Export(
        "lineage",
        "The record and the rule behind each golden value, and the values that it beat.",
        lambda project: rows_of(_with_golden_records(project).lineage()),
        check_rules,
        run=run_or_404,
    ),
)
PUBLISHED_RUN_EXPORTS = tuple(published_export(x.name, x.description) for x in RUN_EXPORTS)


def source_export(source: Source) -> Export:
    def check(project: Project) -> None:
        if source.created_at > run_or_404(project).created_at:
            raise Http404("The source is newer than the clusters.")

    def read(project: Project) -> Rows:
        check(project)
        return rows_of(_source_rows(current_result(project), source))

    description = "Every row as you uploaded it, with its entity's id and how sure that is."
    return Export(f"sources/{source.name}", description, read, check, run=run_or_404)
