"""Tells the faults of the machine from our own, whichever library reports them."""

import errno
import os

import psycopg
from django import db

DISK_FULL = "The server's disk is full, so nothing was changed. Free some space, then try again."
DATABASE_GONE = "The database does not answer. Try again in a moment."


def is_disk_full(error: BaseException) -> bool:
    """Tells whether the disk is full.

    DuckDB, Arrow and Postgres each have their own error, but all quote the system's.
    """
    return os.strerror(errno.ENOSPC) in str(error)


def is_database_gone(error: BaseException) -> bool:
    cause = error.__cause__ if isinstance(error, db.Error) else error
    if isinstance(cause, psycopg.OperationalError | psycopg.InterfaceError):
        # No code comes with a broken connection; these are for one that the server ends.
        return (cause.sqlstate or "08").startswith(("08", "57P"))
    return False
