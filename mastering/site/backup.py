"""Saves a whole installation as one zip: every table and file, as they were at one moment.

Tables go through COPY and come back through the migrations, so a backup needs no Postgres tools,
and moves between the embedded Postgres and an outside one of any version.
"""

import os
import resource
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

import msgspec
import psycopg
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from psycopg.sql import SQL, Identifier

from mastering.engine.core.errors import InputError
from mastering.jobs.models import Job, Kind, State
from mastering.projects.transactions import NO_TIMEOUTS

_FORMAT = 1
_MANIFEST = "samewise.json"
_FOLDERS = ("projects", "uploads")
_KEY = "secret-key"
_PATIENCE_SECONDS = 3600
_PIECE_BYTES = 2**20
_COLUMNS = """
    SELECT table_name, array_agg(column_name::text ORDER BY ordinal_position)
    FROM information_schema.columns WHERE table_schema = current_schema() GROUP BY 1"""
_SEQUENCES = """
    SELECT sequencename, last_value FROM pg_sequences
    WHERE schemaname = current_schema() AND last_value IS NOT NULL"""


class _Manifest(msgspec.Struct):
    format: int
    migrations: list[tuple[str, str]]
    tables: dict[str, list[str]]
    sequences: dict[str, int]


def back_up(file: Path) -> None:
    if file.exists():
        raise InputError(f"{file} is there already. Choose another name.")
    if "jobs_job" not in connection.introspection.table_names():
        raise InputError("There is nothing to back up. Check SAMEWISE_HOME and DATABASE_URL.")
    draft = file.with_name(f"{file.name}.partial")
    with ExitStack() as stack:
        stack.callback(draft.unlink, missing_ok=True)
        out = stack.enter_context(open(draft, "wb", opener=lambda x, how: os.open(x, how, 0o600)))
        database = stack.enter_context(psycopg.connect(settings.DATABASE_URL))
        database.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        files = _hold_still(database, stack)
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            _write_tables(database, archive)
            database.commit()
            for name, content in files.items():
                with archive.open(f"files/{name}", "w", force_zip64=True) as entry:
                    shutil.copyfileobj(content, entry, _PIECE_BYTES)
        out.flush()
        os.fsync(out.fileno())
        draft.rename(file)


def _hold_still(database: psycopg.Connection, stack: ExitStack) -> dict[Path, IO[bytes]]:
    """Takes the snapshot and opens the files while no change commits. Open, they outlast pruning.

    Every change writes to the audit log or to a job, so a lock on those two is enough. The wait for
    it is short and tried again, as answers queue behind a waiting lock.
    """
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    erasing = Job.objects.filter(kind=Kind.ERASURE, state=State.RUNNING, result__isnull=False)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(psycopg.errors.LockNotAvailable), transaction.atomic():
            raw = connection.connection
            raw.execute("SET LOCAL lock_timeout = '100ms'")
            raw.execute("LOCK projects_auditentry, jobs_job IN SHARE MODE")
            if not erasing.exists():  # which rewrites files after its commit
                database.execute(NO_TIMEOUTS)  # as the first statement, it takes the snapshot
                return dict(_open_files(stack))
        time.sleep(1)
    raise InputError("A job has kept the data in flux for an hour. Try again once it has ended.")


def _open_files(stack: ExitStack) -> Iterator[tuple[Path, IO[bytes]]]:
    home = settings.HOME
    walked = (each for name in _FOLDERS for each in os.walk(home / name))
    for path in [home / _KEY, *(Path(folder, x) for folder, _, names in walked for x in names)]:
        with suppress(FileNotFoundError):  # pruned just now, so the snapshot does not need it
            yield path.relative_to(home), stack.enter_context(path.open("rb"))


def _write_tables(database: psycopg.Connection[Any], archive: zipfile.ZipFile) -> None:
    manifest = _Manifest(
        _FORMAT,
        database.execute("SELECT app, name FROM django_migrations").fetchall(),
        dict(database.execute(_COLUMNS).fetchall()),
        dict(database.execute(_SEQUENCES).fetchall()),
    )
    # Django names a table after its app, and an outside database may hold others.
    ours = ("django_", *(f"{app}_" for app, _ in manifest.migrations))
    manifest.tables = {x: columns for x, columns in manifest.tables.items() if x.startswith(ours)}
    archive.writestr(_MANIFEST, msgspec.json.encode(manifest))
    for table, columns in manifest.tables.items():
        with (
            archive.open(f"tables/{table}", "w", force_zip64=True) as entry,
            database.cursor().copy(_copy(table, columns, "TO STDOUT")) as rows,
        ):
            entry.writelines(rows)


def restore(file: Path) -> None:
    """Restores in one transaction, so a damaged file or full disk leaves the database empty."""
    if connection.introspection.table_names():
        raise InputError("Restore needs an empty database: a new SAMEWISE_HOME or DATABASE_URL.")
    try:
        with zipfile.ZipFile(file) as archive, transaction.atomic():
            connection.connection.execute(NO_TIMEOUTS)  # it idles while the files are unpacked
            manifest = msgspec.json.decode(archive.read(_MANIFEST), type=_Manifest)
            if archive.testzip():
                raise zipfile.BadZipFile
            _read_tables(manifest, archive)
            _read_files(archive)
    except (zipfile.BadZipFile, zlib.error, KeyError, msgspec.DecodeError) as error:
        raise InputError(f"{file} is not a Samewise backup, or is damaged.") from error


def _read_tables(manifest: _Manifest, archive: zipfile.ZipFile) -> None:
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, set(manifest.migrations)
    if manifest.format != _FORMAT or not applied <= graph.nodes.keys():
        raise InputError("A later release of Samewise made this backup. Upgrade first.")
    executor.migrate([x for x in applied if applied.isdisjoint(graph.node_map[x].children)])
    raw = connection.connection
    raw.execute(SQL("TRUNCATE {}").format(SQL(", ").join(map(Identifier, manifest.tables))))
    raw.execute("SET CONSTRAINTS ALL DEFERRED")
    for table, columns in manifest.tables.items():
        with (
            archive.open(f"tables/{table}") as entry,
            raw.cursor().copy(_copy(table, columns, "FROM STDIN")) as rows,
        ):
            while piece := entry.read(_PIECE_BYTES):
                rows.write(piece)
    for name, last in manifest.sequences.items():
        raw.execute("SELECT setval(to_regclass(quote_ident(%s)), %s)", [name, last])


def _read_files(archive: zipfile.ZipFile) -> None:
    for entry in archive.infolist():
        match entry.filename.split("/"):
            case ["files", first, *rest] if first in (*_FOLDERS, _KEY) and ".." not in rest:
                path = Path(settings.HOME, first, *rest)
                path.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(entry) as content, path.open("wb") as out:
                    shutil.copyfileobj(content, out, _PIECE_BYTES)


def _copy(table: str, columns: list[str], direction: str) -> psycopg.sql.Composed:
    named = SQL(", ").join(map(Identifier, columns))
    return SQL("COPY {} ({}) {}").format(Identifier(table), named, SQL(direction))
