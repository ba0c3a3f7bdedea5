"""Reads and writes any database that SQLAlchemy has a driver for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from mastering.engine.core.progress import Progress
from mastering.engine.core.writing import Rows
from mastering.sources.connectors.addresses import Address
from mastering.sources.connectors.base import BATCH_ROWS, OUR_MARK, SqlConnector, refusal


class Database(SqlConnector):
    """This serves a driver that the administrator adds. A subclass has one database's own ways."""

    dialect = ""
    """This is SQLAlchemy's name for the driver, if it is not the start of the address."""
    longest_name = 128
    text: sa.types.TypeEngine[str] = sa.UnicodeText()

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self.url = sa.URL.create(self.dialect or address.scheme)
        try:
            self.url.get_dialect().import_dbapi()
        except sa.exc.NoSuchModuleError as error:
            raise ImportError(address.scheme) from error

    def engine(self, *, read_only: bool) -> sa.Engine:
        return self.engine_with(self.address.options)

    def engine_with(self, options: dict[str, str], **arguments: Any) -> sa.Engine:
        """Makes an engine from options for SQLAlchemy's address, and arguments for the driver."""
        to = self.address
        url = self.url.set(
            None, to.user or None, to.password or None, to.host, to.port, to.name or None, options
        )
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=arguments)

    def begin(self, connection: sa.Connection, *, read_only: bool) -> None:
        """Sets the transaction's limits, where the database has any."""

    def reason(self, error: BaseException) -> str:
        """Gives the words of a driver's error."""
        return str(error)

    @contextmanager
    def connected(self, *, read_only: bool) -> Iterator[sa.Connection]:
        """Gives a transaction, which is rolled back unless the caller commits it."""
        engine = self.engine(read_only=read_only)
        try:
            with engine.connect() as connection:
                self.begin(connection, read_only=read_only)
                yield connection
        except sa.exc.DBAPIError as error:
            raise refusal(self.reason(error.orig or error)) from error
        except engine.dialect.loaded_dbapi.Error as error:
            raise refusal(self.reason(error)) from error

    @contextmanager
    def selected(self, query: str) -> Iterator[Rows]:
        with self.connected(read_only=True) as connection:
            # Without parameters, drivers leave a % in the query alone.
            connection.execution_options(no_parameters=True)
            with self.rows_of(connection, query) as rows:
                yield rows

    @contextmanager
    def rows_of(self, connection: sa.Connection, query: str) -> Iterator[Rows]:
        streamed = {"stream_results": True}
        with connection.exec_driver_sql(query, execution_options=streamed) as result:
            yield Rows([*result.keys()] if result.returns_rows else [], _batches(result))

    def check_is_a_query(self, connection: sa.Connection, query: str) -> None:
        """Has the database parse the text as a subquery, which no other statement can be."""
        connection.exec_driver_sql(f"SELECT 1 WHERE 0 = 1 AND EXISTS (\n{query}\n)").close()

    def replace_table(self, name: str, rows: Rows, progress: Progress) -> int:
        table = self.table(name, self.column_names(rows.header))
        with self.connected(read_only=False) as connection:
            is_there = sa.inspect(connection).has_table(table.name, table.schema)
            write = self.refill if is_there else self.create
            written = write(connection, table, rows, progress)
            connection.commit()
            return written

    def table(self, name: str, columns: Sequence[str]) -> sa.Table:
        """Describes the table as Samewise makes it, with the mark by which it knows its own."""
        schema, _, own_name = name.rpartition(".")
        # The keys name the parameters, which cannot have every character that a column can.
        keyed = (sa.Column(x, self.text, key=f"c{n}") for n, x in enumerate(columns))
        return sa.Table(own_name, sa.MetaData(), *keyed, schema=schema or None, comment=OUR_MARK)

    def is_ours(self, connection: sa.Connection, table: sa.Table) -> bool:
        if not connection.dialect.supports_comments:
            return False
        comment = sa.inspect(connection).get_table_comment(table.name, table.schema)
        return comment["text"] == OUR_MARK

    def create(
        self, connection: sa.Connection, table: sa.Table, rows: Rows, progress: Progress
    ) -> int:
        table.create(connection)
        return self.fill(connection, table, rows, progress)

    def refill(
        self, connection: sa.Connection, table: sa.Table, rows: Rows, progress: Progress
    ) -> int:
        """Changes the table in place, so that it keeps its grants, indexes and views."""
        additions, removals = self.alterations(connection, table)
        for statement in additions + removals:
            connection.exec_driver_sql(statement)
        return self.fill(connection, table, rows, progress)

    def alterations(
        self, connection: sa.Connection, table: sa.Table
    ) -> tuple[list[str], list[str]]:
        """Gives the statements that add the missing columns, and those that drop the others."""
        # SQLAlchemy's own inspection passes over some columns with odd names.
        no_rows = sa.select(sa.text("*")).select_from(table).where(sa.false())
        with connection.execute(no_rows) as result:
            present = [*result.keys()]
        wanted, is_ours = [x.name for x in table.columns], self.is_ours(connection, table)
        added, dropped = self.column_changes(table.fullname, present, wanted, is_ours=is_ours)
        names, text = connection.dialect.identifier_preparer, self.text.compile(connection.dialect)
        alter = f"ALTER TABLE {names.format_table(table)}"
        return (
            [f"{alter} ADD {names.quote(x)} {text}" for x in added],
            [f"{alter} DROP COLUMN {names.quote(x)}" for x in dropped],
        )

    def fill(
        self, connection: sa.Connection, table: sa.Table, rows: Rows, progress: Progress
    ) -> int:
        """Replaces the rows. An empty text is written as null."""
        # TRUNCATE would show an empty table to a reader whose snapshot is older.
        connection.execute(table.delete())
        keys, written = table.columns.keys(), 0
        for columns in rows.batches:
            for start in range(0, len(columns[0]), BATCH_ROWS):
                progress("Writing the table", 0.5)
                cells = (x.slice(start, BATCH_ROWS).to_pylist() for x in columns)
                lines = zip(*([x or None for x in column] for column in cells), strict=True)
                connection.execute(table.insert(), [dict(zip(keys, x, strict=True)) for x in lines])
            written += len(columns[0])
        return written


def _batches(result: sa.CursorResult[Any]) -> Iterator[list[pa.Array]]:
    for rows in result.partitions(BATCH_ROWS):
        yield [pa.array(map(as_text, x), pa.string()) for x in zip(*rows, strict=True)]


def as_text(value: object) -> str | None:
    """Writes a driver's value as Postgres would, so that a table reads alike from any database."""
    match value:
        case None | str():
            return value
        case bool():
            return str(value).lower()
        case float():
            return repr(value).removesuffix(".0")
        case Decimal():
            return f"{value:f}"
        case bytes() | bytearray() | memoryview():
            return f"\\x{value.hex()}"
    return str(value)
