"""Someone else's Postgres: the result of a read-only query in, and a table of results out."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
from django.conf import settings
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.core.writing import Rows, csv_pieces
from mastering.engine.reading.limits import check_file_size

# Other parameters could name files on this server, or another host.
_PARAMETERS = {"host", "port", "user", "password", "dbname", "sslmode"}
_STATEMENT_SECONDS = 900
_BATCH_ROWS = 5_000


def allowed_parameters(url: str) -> dict[str, str]:
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except psycopg.Error:
        given = {}  # libpq's own message would repeat the password
    if not {"host", "user"} <= given.keys() <= _PARAMETERS:
        raise InputError(
            "Write the database's address as postgresql://user:password@host:port/name. "
            "It may end with ?sslmode=require, and with nothing else."
        )
    given.setdefault("port", "5432")
    if f"{given['host']}:{given['port']}" not in map(_with_port, settings.DATABASE_HOSTS):
        raise InputError(
            f"The host {quoted(given['host'] + ':' + given['port'])} is not allowed. "
            "An administrator can add it to SAMEWISE_DATABASE_HOSTS."
        )
    return given


def fetch(url: str, query: str, path: Path, progress: Progress) -> int:
    """Writes Parquet, and returns the number of rows."""
    progress("Running the query", 0)
    with _connected(url) as connection:
        connection.read_only = True
        names = _column_names(connection, query)
        schema = pa.schema([(name, pa.string()) for name in names])
        rows = size = 0
        with pq.ParquetWriter(path, schema) as file:
            for columns in _batches(connection, query, len(names)):
                batch = pa.record_batch(columns, schema=schema)
                rows, size = rows + len(batch), size + batch.nbytes
                check_file_size(size)
                file.write_batch(batch)
                progress(f"Fetched {rows:,} rows", 0)
        connection.rollback()
        return rows


def replace_table(url: str, name: str, rows: Rows, progress: Progress) -> int:
    """In one transaction. With the same columns as before, the table keeps its grants and views."""
    table, columns = sql.Identifier(*name.split(".", 1)), [*map(sql.Identifier, rows.header)]
    with _connected(url) as connection, connection.cursor() as cursor:
        cursor.execute(
            "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(%s) "
            "AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
            [table.as_string(connection)],
        )
        if [column for (column,) in cursor] == list(rows.header):
            cursor.execute(sql.SQL("TRUNCATE {}").format(table))
        else:
            typed = sql.SQL(", ").join(column + sql.SQL(" text") for column in columns)
            cursor.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(table))
            cursor.execute(sql.SQL("CREATE TABLE {} ({})").format(table, typed))
        with cursor.copy(sql.SQL("COPY {} FROM STDIN (FORMAT CSV, HEADER)").format(table)) as copy:
            for piece in csv_pieces(rows):
                progress("Writing the table", 0.5)
                copy.write(piece)
        return cursor.rowcount


@contextmanager
def _connected(url: str) -> Iterator[psycopg.Connection]:
    try:
        with _connect(url) as connection:
            yield connection
    except psycopg.Error as error:
        reason = error.diag.message_primary or str(error).splitlines()[0]
        raise InputError(f"The database answered: {reason}.") from error


def _with_port(host: str) -> str:
    return host if host.rpartition(":")[2].isdigit() else f"{host}:5432"


def _connect(url: str) -> psycopg.Connection:
    conninfo = psycopg.conninfo.make_conninfo(
        # So that libpq lends the manager none of this server's own passwords or certificates.
        "password=none sslcertmode=disable gssencmode=disable",
        **allowed_parameters(url),
        connect_timeout=10,
        options=f"-c statement_timeout={_STATEMENT_SECONDS}s -c DateStyle=ISO -c TimeZone=UTC",
    )
    return psycopg.connect(conninfo, client_encoding="UTF8")


def _column_names(connection: psycopg.Connection, query: str) -> list[str]:
    """Postgres declares a cursor only for one SELECT, so this also refuses any other statement."""
    with connection.cursor("columns") as cursor:
        cursor.execute(query.encode())
        names = [column.name for column in cursor.description or []]
    if not names:
        raise InputError("The query gives no columns.")
    return names


def _batches(connection: psycopg.Connection, query: str, width: int) -> Iterator[list[list[str]]]:
    aliases = [sql.Identifier(f"c{number}") for number in range(width)]
    as_text = sql.SQL("SELECT {} FROM (\n{}\n) AS result({})").format(
        sql.SQL(", ").join(alias + sql.SQL("::text") for alias in aliases),
        sql.SQL(query.rstrip("; \t\r\n")),
        sql.SQL(", ").join(aliases),
    )
    with connection.cursor("rows") as cursor:
        cursor.execute(as_text)
        while rows := cursor.fetchmany(_BATCH_ROWS):
            yield [list(column) for column in zip(*rows, strict=True)]
