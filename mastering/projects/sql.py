"""SQL over the Parquet files of runs, by DuckDB."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa


def query(sql: str, parameters: Sequence[object] = (), **tables: Path | pa.Table) -> list[Any]:
    """Run SQL over Parquet files and Arrow tables, under the names given."""
    with _cursor(tables) as cursor:
        return cursor.execute(sql, parameters).fetchall()


def query_table(sql: str, parameters: Sequence[object] = (), **tables: Path | pa.Table) -> pa.Table:
    """For a result that may be long."""
    with _cursor(tables) as cursor:
        return pa.table(cursor.sql(sql, params=parameters or None))


def _cursor(tables: dict[str, Path | pa.Table]) -> duckdb.DuckDBPyConnection:
    cursor = _database(os.getpid()).cursor()
    for name, table in tables.items():
        # Registered names last only as long as the cursor.
        cursor.register(name, cursor.read_parquet(str(table)) if isinstance(table, Path) else table)
    return cursor


@cache
def _database(process_id: int) -> duckdb.DuckDBPyConnection:
    """One for each process: opening it takes longer than most queries, and a fork needs its own."""
    return duckdb.connect(config={"autoinstall_known_extensions": False})


def listed(numbers: Iterable[int]) -> str:
    """For `IN`. As literals, numbers let DuckDB skip the parts of a file that cannot hold them."""
    return f"({', '.join(f'{each:d}' for each in numbers) or -1})"
