"""Postgres writes its values as text itself, and takes rows fastest by COPY."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
import sqlalchemy as sa
from psycopg.sql import SQL, Identifier

from mastering.engine.core.progress import Progress
from mastering.engine.core.writing import Rows, csv_pieces
from mastering.projects.transactions import NO_TIMEOUTS
from mastering.sources.connectors.base import CONNECT_SECONDS, STATEMENT_SECONDS
from mastering.sources.connectors.database import Database


class Postgres(Database):
    dialect = "postgresql+psycopg"
    longest_name = 63
    ignores_case = False

    def engine(self, *, read_only: bool) -> sa.Engine:
        options = dict(self.address.options)
        if "sslrootcert" in options:
            # psycopg brings an OpenSSL of its own, which does not know where this system's are.
            options["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
            options.setdefault("sslmode", "verify-full")
        return self.engine_with(
            options,
            # So that libpq lends the manager none of this server's own passwords or certificates.
            password=self.address.password or "none",
            sslcertmode="disable",
            gssencmode="disable",
            connect_timeout=CONNECT_SECONDS,
            client_encoding="UTF8",
            prepare_threshold=None,
        )

    def begin(self, connection: sa.Connection, *, read_only: bool) -> None:
        """The settings are the transaction's own, as PgBouncer takes none at the start."""
        if read_only:
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        for setting in (
            f"statement_timeout='{STATEMENT_SECONDS}s'",
            "DateStyle=ISO",
            "TimeZone=UTC",
        ):
            connection.exec_driver_sql(f"SET LOCAL {setting}")
        connection.exec_driver_sql(NO_TIMEOUTS)

    def reason(self, error: BaseException) -> str:
        return (isinstance(error, psycopg.Error) and error.diag.message_primary) or str(error)

    @contextmanager
    def rows_of(self, connection: sa.Connection, query: str) -> Iterator[Rows]:
        # Postgres declares a cursor only for one SELECT, so this also refuses any other statement.
        with _psycopg(connection).cursor("columns") as cursor:
            names = [column.name for column in cursor.execute(query.encode()).description or []]
        aliases = [f"c{number}" for number in range(len(names))]
        texts = ", ".join(f"{alias}::text" for alias in aliases)
        as_text = f"SELECT {texts} FROM (\n{query}\n) AS result({', '.join(aliases)})"
        with super().rows_of(connection, as_text if names else query) as rows:
            yield Rows(names, rows.batches)

    def fill(
        self, connection: sa.Connection, table: sa.Table, rows: Rows, progress: Progress
    ) -> int:
        name = Identifier(*filter(None, [table.schema, table.name]))
        listed = SQL(", ").join(Identifier(x.name) for x in table.columns)
        with _psycopg(connection).cursor() as cursor:
            cursor.execute(SQL("LOCK {} IN EXCLUSIVE MODE").format(name))  # readers go on
            connection.execute(table.delete())
            with cursor.copy(
                SQL("COPY {} ({}) FROM STDIN CSV HEADER").format(name, listed)
            ) as copy:
                for piece in csv_pieces(rows):
                    progress("Writing the table", 0.5)
                    copy.write(piece)
            return cursor.rowcount


def _psycopg(connection: sa.Connection) -> psycopg.Connection:
    own = connection.connection.driver_connection
    assert isinstance(own, psycopg.Connection)
    return own
