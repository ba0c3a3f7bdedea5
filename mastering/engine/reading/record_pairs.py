"""Reads a file with two records on each row: relationships, or merges that were made elsewhere."""

from collections.abc import Sequence

import pyarrow as pa

from mastering.engine.core.decisions import PAIR_COLUMNS, RefPair
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import RecordRef
from mastering.engine.reading.files import Origin, read_table
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import about_ragged
from mastering.engine.reading.table import TextTable

MERGE_COLUMNS = ("keep_source", "keep_id", "drop_source", "drop_id")


def read_record_pairs(origin: Origin, sources: Sequence[str]) -> list[RefPair]:
    """Reads pairs of records, each once. With one source, its name may be left out."""
    findings = Findings(ReadOptions())
    table = read_table(origin, findings)
    if findings.ragged:
        raise InputError(about_ragged(findings.ragged))
    pairs: dict[RefPair, None] = {}
    for line, *cells in zip(table.lines, *_columns(table, sources), strict=True):
        try:
            if not all(cell and "\0" not in cell for cell in cells):
                raise InputError("A source or an id is missing.")
            if unknown := {cells[0], cells[2]} - set(sources):
                known = ", ".join(map(quoted, sources))
                raise InputError(f"There is no source {quoted(min(unknown))}. They are {known}.")
            pairs[RefPair.of(RecordRef(*cells[:2]), RecordRef(*cells[2:]))] = None
        except InputError as error:
            raise InputError(f"{findings.unit.capitalize()} {line:,}: {error}") from error
    return list(pairs)


def _columns(table: TextTable, sources: Sequence[str]) -> list[list[str]]:
    def column(name: str) -> pa.Array | None:
        try:
            return table.values[table.column_called(name)]
        except InputError:
            is_implied = name.endswith("source") and len(sources) == 1
            return pa.repeat(sources[0], len(table.values)) if is_implied else None

    for names in (PAIR_COLUMNS, MERGE_COLUMNS):
        columns = [each.to_pylist() for each in map(column, names) if each is not None]
        if len(columns) == len(names):
            return columns
    found = ", ".join(quoted(each, 30) for each in table.values.column_names[:8])
    raise InputError(
        f"The file needs the columns {', '.join(PAIR_COLUMNS)}, or {', '.join(MERGE_COLUMNS)}. "
        f"With one source, the two ids are enough. It has {found or 'none'}."
    )
