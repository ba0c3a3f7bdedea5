"""Someone else's Postgres: which servers may be reached, and the result of a read-only query."""

import ssl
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
from mastering.engine.reading.limits import check_file_size
from mastering.projects.transactions import NO_TIMEOUTS

# Other parameters could name files on this server, or another host.
_PARAMETERS = {"host", "port", "user", "password", "dbname", "sslmode", "channel_binding"}
_SETTINGS = "SET LOCAL statement_timeout='900s'; SET LOCAL DateStyle=ISO; SET LOCAL TimeZone=UTC"
_BATCH_ROWS = 5_000


def allowed_parameters(url: str) -> dict[str, str]:
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except psycopg.Error:
        given = {}  # libpq's own message would repeat the password
    trusts_system = given.get("sslrootcert") == "system"
    allowed = _PARAMETERS | {"sslrootcert"} if trusts_system else _PARAMETERS
    if not {"host", "user"} <= given.keys() <= allowed:
        raise InputError(
            "Write the database's address as postgresql://user:password@host:port/name. "
            "After a ? it may have sslmode, channel_binding and sslrootcert=system, and no more."
        )
    given.setdefault("port", "5432")
    if trusts_system:
        # psycopg brings an OpenSSL of its own, which does not know where this system's are.
        given["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
        given.setdefault("sslmode", "verify-full")
    if f"{given['host']}:{given['port']}" not in map(_with_port, settings.DATABASE_HOSTS):
        raise InputError(
            f"The host {quoted(given['host'] + ':' + given['port'])} is not allowed. "
            "An administrator can add it to SAMEWISE_DATABASE_HOSTS."
        )
    return given


def fetch(url: str, query: str, path: Path, progress: Progress) -> int:
    """Writes Parquet, and returns the number of rows."""
    progress("Running the query", 0)
    with connected(url, read_only=True) as connection:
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


@contextmanager
def connected(url: str, *, read_only: bool) -> Iterator[psycopg.Connection]:
    """Gives one transaction. Its settings are its own, as PgBouncer takes none at the start."""
    try:
        with _connect(url) as connection:
            connection.read_only = read_only
            connection.execute(_SETTINGS)
            connection.execute(NO_TIMEOUTS)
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
    )
    return psycopg.connect(conninfo, client_encoding="UTF8", prepare_threshold=None)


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
