"""Writes results to a table in someone else's Postgres, which keeps its grants."""

from collections.abc import Sequence
from itertools import count

import psycopg
from psycopg.sql import SQL, Identifier

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.core.writing import Rows, csv_pieces
from mastering.sources.database import connected

LONGEST_NAME = 63
"""Postgres cuts a name of more bytes short."""

_OUR_COMMENT = "Written by Samewise"
_DESCRIPTION = """
    SELECT obj_description(oid, 'pg_class'), array(
        SELECT attname::text FROM pg_attribute
        WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum
    ) FROM pg_class WHERE oid = to_regclass(%s)"""


def replace_table(url: str, name: str, rows: Rows, progress: Progress) -> int:
    """Replaces the table's rows in one transaction, and returns their number."""
    table, columns = Identifier(*name.split(".", 1)), _column_names(rows.header)
    with connected(url, read_only=False) as connection, connection.cursor() as cursor:
        _give_columns(cursor, name, table, columns)
        cursor.execute(SQL("LOCK {} IN EXCLUSIVE MODE").format(table))  # readers go on
        # TRUNCATE would show an empty table to a reader whose snapshot is older.
        cursor.execute(SQL("DELETE FROM {}").format(table))
        listed = SQL(", ").join(map(Identifier, columns))
        with cursor.copy(SQL("COPY {} ({}) FROM STDIN CSV HEADER").format(table, listed)) as copy:
            for piece in csv_pieces(rows):
                progress("Writing the table", 0.5)
                copy.write(piece)
        return cursor.rowcount


def _give_columns(cursor: psycopg.Cursor, name: str, table: Identifier, wanted: list[str]) -> None:
    found = cursor.execute(_DESCRIPTION, [table.as_string(cursor)]).fetchone()
    if not found:
        cursor.execute(SQL("CREATE TABLE {} ()").format(table))
        cursor.execute(SQL("COMMENT ON TABLE {} IS {}").format(table, _OUR_COMMENT))
    comment, present = found or (_OUR_COMMENT, [])
    changes = [SQL("DROP {}").format(Identifier(x)) for x in present if x not in wanted]
    changes += [SQL("ADD {} text").format(Identifier(x)) for x in wanted if x not in present]
    if changes and comment != _OUR_COMMENT:
        raise InputError(
            f"The table {quoted(name)} has other columns, and is not marked as Samewise's own. "
            f"Choose another name, drop it, or give it the comment {quoted(_OUR_COMMENT)}."
        )
    if changes:
        cursor.execute(SQL("ALTER TABLE {} {}").format(table, SQL(", ").join(changes)))


def _column_names(header: Sequence[str]) -> list[str]:
    """Cuts long names as Postgres would, and numbers any that then repeat."""
    names: list[str] = []
    for name in header:
        spelled, endings = name.encode(), (f"_{n}" if n > 1 else "" for n in count(1))
        fitting = (spelled[: LONGEST_NAME - len(x)].decode(errors="ignore") + x for x in endings)
        names.append(next(each for each in fitting if each not in names))
    return names
