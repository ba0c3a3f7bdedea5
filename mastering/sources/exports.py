from collections.abc import Callable

import pyarrow as pa

from mastering.engine.core.writing import Rows
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.reading.findings import SetAside
from mastering.engine.reading.sources import set_aside_rows
from mastering.engine.survivorship.entities import ignored_table, prepared_table
from mastering.projects.downloads import Export, rows_of
from mastering.projects.models import Project
from mastering.projects.services.engine import open_backend
from mastering.sources.models import RelatedTable, Source
from mastering.sources.prepared import row_pieces
from mastering.sources.queries.cleaning import run_or_404
from mastering.sources.queries.related import unknown_rows
from mastering.sources.store import load_table


def set_aside_export(source: Source) -> Export:
    rows = source.set_aside.order_by("line").values_list("line", "reason", "cells")
    return Export(
        "set-aside",
        "The rows that were set aside.",
        lambda _: Rows.of_lists(*set_aside_rows([SetAside(*row) for row in rows], source.header)),
    )


def unknown_ids_export(table: RelatedTable) -> Export:
    def read(_: Project) -> Rows:
        keys = unknown_rows(table).values_list("key", flat=True).distinct()
        return Rows.of_table(load_table(table, [*keys]).values)

    return Export(f"unknown-ids/{table.name}", "Its rows that belong to no record.", read)


def _export(name: str, description: str, table: Callable[[Prepared], pa.Table]) -> Export:
    def read(project: Project) -> Rows:
        files = run_or_404(project).records
        return rows_of(table(files.prepared(rows)) for rows in row_pieces(files, open_backend()))

    return Export(name, description, read, check=run_or_404, run=run_or_404)


PREPARED_EXPORT = _export(
    "prepared", "Every record, as it is compared.", lambda each: prepared_table(each.records)
)


IGNORED_EXPORT = _export(
    "ignored-values", "The values that count as missing, and why.", ignored_table
)
