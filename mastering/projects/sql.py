"""Runs SQL over the Parquet files of runs, by DuckDB."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from django.conf import settings
from filelock import FileLock, Timeout

_SPILLS = "spills"
_ROWS_A_PIECE = 200_000
_SHARE_OF_A_JOBS_MEMORY = 4
_MEMORY_A_THREAD = 125_000_000
"""DuckDB's manual asks for at least this much."""


def query(sql: str, parameters: Sequence[object] = (), **tables: Path | pa.Table) -> list[Any]:
    """Runs SQL over Parquet files and Arrow tables, under the names given."""
    with _cursor(tables) as cursor:
        return cursor.execute(_with_files(sql, tables), parameters).fetchall()


def query_table(sql: str, parameters: Sequence[object] = (), **tables: Path | pa.Table) -> pa.Table:
    """Runs SQL as `query` does, for a result that may be long."""
    with _cursor(tables) as cursor:
        return pa.table(cursor.sql(_with_files(sql, tables), params=parameters or None))


def query_pieces(
    sql: str, parameters: Sequence[object] = (), **tables: Path | pa.Table
) -> Iterator[pa.Table]:
    """Runs SQL as `query` does, for a result that may not fit in memory. It gives at least one."""
    with _cursor(tables) as cursor:
        result = cursor.sql(_with_files(sql, tables), params=parameters or None)
        reader = result.to_arrow_reader(_ROWS_A_PIECE)
        yield pa.Table.from_batches([*islice(reader, 1)], reader.schema)
        yield from (pa.table(batch) for batch in reader)


def _cursor(tables: dict[str, Path | pa.Table]) -> duckdb.DuckDBPyConnection:
    cursor = _database(os.getpid())[0].cursor()
    for name, table in tables.items():
        if not isinstance(table, Path):
            cursor.register(name, table)  # The name lasts only as long as the cursor.
    return cursor


def _with_files(sql: str, tables: dict[str, Path | pa.Table]) -> str:
    """Names the files in the query itself. A view would open its file even if it is not used."""
    files = [
        f"{name} AS NOT MATERIALIZED (FROM read_parquet({_literal(glob.escape(str(path)))}))"
        for name, path in tables.items()
        if isinstance(path, Path)
    ]
    return f"WITH {', '.join(files)} FROM ({sql})" if files else sql


def _literal(text: str) -> str:
    return str(duckdb.ConstantExpression(text))


@cache
def _database(process_id: int) -> tuple[duckdb.DuckDBPyConnection, FileLock]:
    """Opens one for each process, with a folder to spill to and a lock that shows it is in use."""
    folder = Path(settings.HOME, _SPILLS, uuid.uuid4().hex)
    (in_use := FileLock(folder.with_suffix(".lock"), thread_local=False)).acquire()
    memory = max(settings.JOB_MEMORY // _SHARE_OF_A_JOBS_MEMORY, 2 * _MEMORY_A_THREAD)
    database = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "temp_directory": str(folder),
            "memory_limit": f"{memory}B",
            "threads": min(pa.cpu_count(), memory // _MEMORY_A_THREAD),
        }
    )
    return database, in_use


def remove_abandoned_spills() -> None:
    """Removes the spills of killed processes.

    DuckDB removes what a query has spilled, unless its process is killed first.
    """
    for lock in Path(settings.HOME, _SPILLS).glob("*.lock"):
        with suppress(Timeout), FileLock(lock, blocking=False):
            shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
            lock.unlink(missing_ok=True)


def listed(numbers: Iterable[int]) -> str:
    """Writes numbers for `IN`.

    As literals, numbers let DuckDB skip the parts of a file that cannot hold them.
    """
    return f"({', '.join(f'{each:d}' for each in numbers) or -1})"
