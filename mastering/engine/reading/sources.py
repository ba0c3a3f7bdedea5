"""Reads a source: a table in which every row has an id of its own."""

from pathlib import Path

import pyarrow as pa

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import SourceTable
from mastering.engine.reading.delimited import TextTable, read_delimited
from mastering.engine.reading.limits import MAX_ID_CHARACTERS


def read_source(path: Path, id_column: str = "", progress: Progress = unwatched) -> SourceTable:
    """Without an id column, a record's id is its row number, from 1."""
    table = read_delimited(path, progress)
    if not table.lines:
        raise InputError("The file has no rows: there is a header, and nothing under it.")
    if not id_column:
        numbers = pa.array(range(1, len(table.lines) + 1))
        return SourceTable(numbers.cast(pa.string()), table.values)
    column = table.column_called(id_column)
    if table.values.num_columns == 1:
        raise InputError(f"The file has only its id column, {quoted(column)}: nothing to compare.")
    _check_ids(table, column)
    return SourceTable(table.values[column].combine_chunks(), table.values.drop_columns([column]))


def _check_ids(table: TextTable, column: str) -> None:
    first_line: dict[str, int] = {}
    for line, key in zip(table.lines, table.values[column].to_pylist(), strict=True):
        if key is None:
            raise InputError(f"Line {line:,} has no id: its {quoted(column)} is empty.")
        if len(key) > MAX_ID_CHARACTERS:
            raise InputError(f"Line {line:,} has an id of over {MAX_ID_CHARACTERS} characters.")
        if first_line.setdefault(key, line) != line:
            raise InputError(
                f"The id {quoted(key)} is repeated, on lines {first_line[key]:,} and {line:,}. "
                "Give each row its own id, or name no id column to have the rows numbered."
            )
