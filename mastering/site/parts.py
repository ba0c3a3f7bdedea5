"""Runs `samewise web`, `worker` and `beat`: the parts of `serve`, as processes of their own."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mastering.engine.core.errors import InputError
from mastering.site.clock import keep_time
from mastering.site.database import django_with_database, migrate
from mastering.site.home import open_home
from mastering.site.serve import exit_on_signals
from mastering.site.web import bind, start_web, welcome_admin

_ALIVE_SECONDS = 10


def web(host: str, port: int) -> None:
    exit_on_signals()
    with bind(host, port) as listener, _outside_database():
        welcome_admin()
        start_web(host, listener)
        signal.pause()


def worker(queue: str, alive_file: Path | None) -> None:
    from mastering.site.worker import work

    with _outside_database():
        work(
            f"samewise_{queue}",
            lambda timer: alive_file and timer.call_repeatedly(_ALIVE_SECONDS, alive_file.touch),
        )


def beat(alive_file: Path | None) -> None:
    exit_on_signals()
    with _outside_database():
        keep_time(alive_file.touch if alive_file else lambda: None)


@contextmanager
def _outside_database() -> Iterator[None]:
    if not os.environ.get("DATABASE_URL"):
        raise InputError("This needs DATABASE_URL. `samewise serve` brings its own Postgres.")
    with django_with_database(open_home()):
        migrate()
        yield
