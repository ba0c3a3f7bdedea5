"""A DuckDB file is opened so that a query can reach no other file, and no host.

SQLAlchemy has no driver for DuckDB 2, so this uses DuckDB's own calls.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress
from mastering.engine.core.writing import Rows
from mastering.sources.connectors.base import (
    BATCH_ROWS,
    OUR_MARK,
    SqlConnector,
    existing_file,
    refusal,
    time_limit,
)

_CONFINED: dict[str, str | bool | int | float | list[str]] = {
    "temp_directory": "",  # a query could read whatever lay in one
    "memory_limit": "2GB",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
}
_DESCRIPTION = """
    SELECT any_value(tables.comment), list(column_name ORDER BY column_index)
    FROM duckdb_tables() AS tables JOIN duckdb_columns() USING (table_oid)
    WHERE lower(tables.schema_name) = lower(?) AND lower(tables.table_name) = lower(?)
    GROUP BY table_oid"""


class DuckDbFile(SqlConnector):
    @contextmanager
    def _opened(self, *, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            # Without the prefix, DuckDB would open a CSV file as a database in memory.
            with duckdb.connect(f"duckdb:{self.address.name}", read_only, _CONFINED) as file:
                file.execute("SET enable_external_access = false")
                file.execute("SET TimeZone = 'UTC'; SET lock_configuration = true")
                yield file
        except duckdb.Error as error:
            raise refusal(str(error)) from error

    @contextmanager
    def selected(self, query: str) -> Iterator[Rows]:
        existing_file(self.address)
        with self._opened(read_only=True) as file, time_limit(file.interrupt):
            if [x.type for x in file.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                raise InputError("The query must be one SELECT.")
            result = file.sql(query)
            texts = [_as_text(place, str(kind)) for place, kind in enumerate(result.types, 1)]
            names = result.columns
            file.execute(f"SELECT {', '.join(texts)} FROM (\n{query}\n)")
            yield Rows(names, _batches(file))

    def replace_table(self, name: str, rows: Rows, progress: Progress) -> int:
        schema, _, own_name = name.rpartition(".")
        schema, wanted = schema or "main", self.column_names(rows.header)
        with self._opened(read_only=False) as file:
            ((database,),) = file.execute("SELECT current_database()").fetchall()
            table = ".".join(map(_quoted, [database, schema, own_name]))
            file.begin()
            if found := file.execute(_DESCRIPTION, [schema, own_name]).fetchone():
                is_ours = found[0] == OUR_MARK
                added, dropped = self.column_changes(name, found[1], wanted, is_ours=is_ours)
                changes = [f"ADD {_quoted(x)} VARCHAR" for x in added]
                for change in changes + [f"DROP {_quoted(x)}" for x in dropped]:
                    file.execute(f"ALTER TABLE {table} {change}")
                file.execute(f"DELETE FROM {table}")
            else:
                texts = ", ".join(f"{_quoted(x)} VARCHAR" for x in wanted)
                file.execute(f"CREATE TABLE {table} ({texts})")
                file.execute(f"COMMENT ON TABLE {table} IS '{OUR_MARK}'")
            listed, written = ", ".join(map(_quoted, wanted)), 0
            for columns in rows.batches:
                progress("Writing the table", 0.5)
                keyed = pa.table({f"c{n}": column for n, column in enumerate(columns)})
                file.register("samewise_rows", keyed).execute(
                    f"INSERT INTO {table} ({listed}) "
                    "SELECT nullif(COLUMNS(*), '') FROM temp.main.samewise_rows"
                )
                written += len(keyed)
            file.commit()
            return written


def _as_text(place: int, kind: str) -> str:
    """Gives SQL for a column as text. A whole number has no decimal point, as elsewhere."""
    text = f"#{place}::VARCHAR"
    return rf"regexp_replace({text}, '\.0$', '')" if kind in ("DOUBLE", "FLOAT") else text


def _batches(file: duckdb.DuckDBPyConnection) -> Iterator[list[pa.Array]]:
    while rows := file.fetchmany(BATCH_ROWS):
        yield [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
