"""A SQLite file is opened so that a query can reach no other file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import sqlalchemy as sa

from mastering.engine.core.errors import InputError
from mastering.engine.core.writing import Rows
from mastering.engine.reading.limits import MAX_LINE_BYTES
from mastering.sources.connectors.base import OUR_MARK, existing_file, time_limit
from mastering.sources.connectors.database import Database

_SECONDS_FOR_A_LOCK = 60


class SqliteFile(Database):
    longest_name = 1_000

    def engine(self, *, read_only: bool) -> sa.Engine:
        name = f"{existing_file(self.address).as_uri()}?mode=ro" if read_only else self.address.name

        def opened() -> sqlite3.Connection:
            file = sqlite3.connect(name, _SECONDS_FOR_A_LOCK, isolation_level=None, uri=read_only)
            file.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            return file

        return sa.create_engine(self.url, poolclass=sa.NullPool, creator=opened)

    def begin(self, connection: sa.Connection, *, read_only: bool) -> None:
        """Left to itself, Python's driver would change the columns outside the transaction."""
        connection.exec_driver_sql("BEGIN" if read_only else "BEGIN IMMEDIATE")

    @contextmanager
    def rows_of(self, connection: sa.Connection, query: str) -> Iterator[Rows]:
        file = connection.connection.driver_connection
        assert isinstance(file, sqlite3.Connection)
        file.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_LINE_BYTES)
        with time_limit(file.interrupt):
            self.check_is_a_query(connection, query)
            with super().rows_of(connection, query) as rows:
                yield rows

    def check_table_name(self, name: str) -> None:
        if "." in name:
            raise InputError("SQLite has no schemas. Write the table's name without a dot.")
        super().check_table_name(name)

    def table(self, name: str, columns: Sequence[str]) -> sa.Table:
        """SQLite has no comments, so the mark is the name of a check that always holds."""
        table = super().table(name, columns)
        table.append_constraint(sa.CheckConstraint("1", name=OUR_MARK))
        return table

    def is_ours(self, connection: sa.Connection, table: sa.Table) -> bool:
        made_by = sa.text("SELECT sql FROM sqlite_master WHERE name = :name COLLATE NOCASE")
        return OUR_MARK in connection.execute(made_by, {"name": table.name}).scalar_one()
