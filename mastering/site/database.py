"""Brings up Django on a database that is there and up to date."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import django
import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connections

from mastering.engine.core.errors import InputError
from mastering.projects.transactions import NO_TIMEOUTS
from mastering.site.postgres import EmbeddedPostgres
from mastering.site.processes import Kept
from mastering.site.startup import quick_imports

_MIGRATION_LOCK = 0x5A3E
_MAY_NOT_CREATE = (
    "The user in DATABASE_URL may not create or change Samewise's tables. Make it the database's "
    "owner, or grant it CREATE on the database and on its schema."
)


@contextmanager
def django_with_database(home: Path, *, may_share: bool = True) -> Iterator[Kept | None]:
    """Gives the Postgres that it started, if it started one."""
    embedded = EmbeddedPostgres(home)
    with ExitStack() as stack:
        if url := os.environ.get("DATABASE_URL"):
            _check_reachable(url)
        else:
            os.environ["DATABASE_URL"] = stack.enter_context(
                embedded.available(may_share=may_share)
            )
        os.environ["DJANGO_SETTINGS_MODULE"] = "mastering.site.settings"
        with quick_imports():
            django.setup()
        stack.callback(connections.close_all)
        yield embedded.server


def migrate() -> None:
    """Brings the tables, and then the stored runs, up to this release."""
    from mastering.upkeep.upgrading import upgrade  # models need Django to be set up

    with psycopg.connect(settings.DATABASE_URL) as locking:
        # Two commands may start at once. A transaction's lock also holds behind PgBouncer.
        locking.execute(NO_TIMEOUTS)
        locking.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
        try:
            call_command("migrate", verbosity=0, skip_checks=True)
            if not settings.OUTSIDE_BROKER_URL:
                _install_queues()
        except Exception as error:
            if _lacks_privilege(error):
                raise InputError(_MAY_NOT_CREATE) from error
            raise
        upgrade()


def _install_queues() -> None:
    with psycopg.connect(settings.DATABASE_URL) as connection:
        if not connection.execute("SELECT FROM pg_namespace WHERE nspname = 'pgmq'").rowcount:
            import pgmq

            pgmq.install_pgmq_from_sql(conn=connection)


def _lacks_privilege(error: BaseException | None) -> bool:
    """Looks through the errors in which Django and pgmq wrap Postgres's own."""
    while error and not isinstance(error, psycopg.errors.InsufficientPrivilege):
        error = error.__cause__ or error.__context__
    return error is not None


def _check_reachable(url: str) -> None:
    if not url.startswith(("postgres://", "postgresql://")):
        raise InputError("DATABASE_URL must name a Postgres database: postgresql://user@host/name.")
    try:
        psycopg.connect(url, connect_timeout=10).close()
    except psycopg.ProgrammingError as error:
        # libpq's own message would repeat the URL, with its password.
        raise InputError("DATABASE_URL is not a valid Postgres URL.") from error
    except psycopg.Error as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"The database in DATABASE_URL cannot be reached: {reason}") from error
