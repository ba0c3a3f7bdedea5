"""Deleted rows linger in a table's file, in the planner's samples and in the log of writes."""

import time
from contextlib import suppress

from django.apps import apps
from django.db import ProgrammingError, connection

from mastering.engine.core.progress import Progress

# A snapshot holds back only its own database, but a transaction that writes holds back them all.
_IS_ANY_OLDER = """
    SELECT coalesce(max(age(xid)) >= age(%s::xid8::xid), false) FROM (
        SELECT backend_xid AS xid FROM pg_stat_activity
        UNION ALL SELECT backend_xmin FROM pg_stat_activity
            WHERE coalesce(datname = current_database(), true) AND pid != pg_backend_pid()
                AND backend_type IS DISTINCT FROM 'autovacuum worker'
        UNION ALL SELECT transaction FROM pg_prepared_xacts
        UNION ALL SELECT xmin FROM pg_replication_slots
    ) AS held"""
_FILE_OF = "SELECT pg_relation_filenode(%s::regclass)"


def scrub_database(progress: Progress) -> None:
    _outwait_older_transactions(progress)
    ours = (each for each in apps.get_models() if not each.__module__.startswith("django."))
    for table in (connection.ops.quote_name(each._meta.db_table) for each in ours):
        progress("Rewriting the database's files", 0.9)
        while not _rewritten(table):
            progress("Waiting for other projects' jobs to end", 0.9)
            time.sleep(0.2)
    _outwait_older_transactions(progress)  # since the planner's samples were replaced just now
    # Only a superuser may do the rest, as Samewise is in its embedded Postgres.
    with connection.cursor() as cursor, suppress(ProgrammingError):
        cursor.execute("VACUUM FULL pg_statistic")
        for _ in range(2):
            cursor.execute("SELECT pg_switch_wal()")
            cursor.execute("CHECKPOINT")


def _outwait_older_transactions(progress: Progress) -> None:
    """Waits for older transactions to end.

    Postgres would copy into a table's new file every deleted row that one of them can see.
    """
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_current_xact_id()::text")
        now = cursor.fetchone()
        while cursor.execute(_IS_ANY_OLDER, now).fetchone()[0]:
            progress("Waiting for an older database transaction, such as a backup, to end", 0.9)
            time.sleep(0.2)


def _rewritten(table: str) -> bool:
    """Skips a table in use, since every request would queue behind a wait for its lock."""
    with connection.cursor() as cursor:
        before = cursor.execute(_FILE_OF, [table]).fetchone()
        cursor.execute(f"VACUUM (FULL, ANALYZE, SKIP_LOCKED) {table}")
        return bool(cursor.execute(_FILE_OF, [table]).fetchone() != before)
