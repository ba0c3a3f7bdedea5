"""Empties the tests' database, and copies it, in far less time than TRUNCATE or a dump takes."""

from django.db import connection, transaction

# Foreign keys are not checked, so the tables can be taken in any order.
_IN_ANY_ORDER = "SET LOCAL session_replication_role = replica;"


def statements_to_empty(tables):
    return [_IN_ANY_ORDER + "".join(f'DELETE FROM "{table}";' for table in tables)]


def restart_ids():
    """Each table starts at a number of its own, so that one's id never passes for another's."""
    _query(
        "SELECT setval(name, 100 * place) FROM (SELECT sequencename::text AS name,"
        " row_number() OVER (ORDER BY sequencename) AS place FROM pg_sequences) AS listed"
        " WHERE name != 'django_migrations_id_seq'"  # that table is never emptied
    )


def last_ids():
    return tuple(_query("SELECT sequencename::text, last_value FROM pg_sequences ORDER BY 1"))


class Snapshot:
    def __init__(self, tables):
        self._tables, self._last_ids, self._rows = tables, last_ids(), {}
        with connection.cursor() as cursor:
            for table in tables:
                with cursor.copy(f'COPY "{table}" TO STDOUT') as copy:
                    if rows := b"".join(copy):
                        self._rows[table] = rows

    def restore(self):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(*statements_to_empty(self._tables))
            for table, rows in self._rows.items():
                with cursor.copy(f'COPY "{table}" FROM STDIN') as copy:
                    copy.write(rows)
            cursor.execute("".join(f"SELECT setval('{x}', {n});" for x, n in self._last_ids))


def _query(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall()
