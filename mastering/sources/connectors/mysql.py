"""MySQL and MariaDB commit every change to a table's shape at once, so the order matters."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from secrets import token_hex
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.mysql import MEDIUMTEXT

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.core.writing import Rows
from mastering.sources.connectors.base import CONNECT_SECONDS, STATEMENT_SECONDS
from mastering.sources.connectors.database import Database

_SETTINGS = f"""
    SET time_zone = '+00:00', lock_wait_timeout = {STATEMENT_SECONDS},
        sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')"""
_HAS_TRANSACTIONS = sa.text("""
    SELECT transactions = 'YES'
    FROM information_schema.tables JOIN information_schema.engines USING (engine)
    WHERE table_schema = COALESCE(:schema, DATABASE()) AND table_name = :name""")


class MySql(Database):
    dialect = "mysql+pymysql"
    longest_name = 64
    text = MEDIUMTEXT(charset="utf8mb4")

    def engine(self, *, read_only: bool) -> sa.Engine:
        mode = self.address.options.get("ssl-mode")
        context = ssl.create_default_context() if mode in ("REQUIRED", "VERIFY_IDENTITY") else None
        if context and mode == "REQUIRED":
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return self.engine_with(
            {},
            password=self.address.password.encode(),  # PyMySQL would take it for Latin-1
            ssl=context,
            ssl_disabled=mode == "DISABLED",
            local_infile=False,  # or the server could ask for any of this machine's files
            connect_timeout=CONNECT_SECONDS,
            read_timeout=STATEMENT_SECONDS,
            write_timeout=STATEMENT_SECONDS,
        )

    def begin(self, connection: sa.Connection, *, read_only: bool) -> None:
        connection.exec_driver_sql(_SETTINGS)
        if read_only:
            connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")

    def reason(self, error: BaseException) -> str:
        return str(error.args[-1])

    @contextmanager
    def rows_of(self, connection: sa.Connection, query: str) -> Iterator[Rows]:
        self.check_is_a_query(connection, query)
        pymysql: Any = connection.connection.driver_connection
        pymysql.decoders = {}  # values then come as the server writes them
        with super().rows_of(connection, query) as rows:
            try:
                yield rows
            finally:
                # PyMySQL would read a cancelled query to its end, and has no call to prevent that.
                if pymysql._result:
                    pymysql._result.unbuffered_active = False
                connection.invalidate()

    def cut(self, name: str, size: int) -> str:
        """Cuts a name, which may not end with a space or have a character such as an emoji."""
        return super().cut("".join(x if x <= "\uffff" else "_" for x in name), size).rstrip()

    def table(self, name: str, columns: Sequence[str]) -> sa.Table:
        table = super().table(name, columns)
        table.dialect_kwargs["mysql_engine"] = "InnoDB"
        return table

    def create(
        self, connection: sa.Connection, table: sa.Table, rows: Rows, progress: Progress
    ) -> int:
        """Fills the table under another name, so that nobody finds it empty."""
        draft = table.to_metadata(sa.MetaData(), name=f"samewise_{token_hex(8)}")
        name_of = connection.dialect.identifier_preparer.format_table
        try:
            written = super().create(connection, draft, rows, progress)
            connection.exec_driver_sql(f"RENAME TABLE {name_of(draft)} TO {name_of(table)}")
        except BaseException:
            with suppress(sa.exc.SQLAlchemyError):
                draft.drop(connection)
            raise
        return written

    def refill(
        self, connection: sa.Connection, table: sa.Table, rows: Rows, progress: Progress
    ) -> int:
        """Drops columns last, so that a failure loses no value."""
        additions, removals = self.alterations(connection, table)
        if not connection.scalar(_HAS_TRANSACTIONS, {"schema": table.schema, "name": table.name}):
            raise InputError(
                f"{quoted(table.fullname)} has no transactions, so a failure would lose its rows. "
                "Choose another name, or make it an InnoDB table."
            )
        for statement in additions:
            connection.exec_driver_sql(statement)
        written = self.fill(connection, table, rows, progress)
        for statement in removals:
            connection.exec_driver_sql(statement)
        return written
