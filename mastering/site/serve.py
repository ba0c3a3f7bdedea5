"""Runs `samewise serve`, which starts and stops the database, workers and web server together."""

import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from mastering.engine.core.errors import InputError
from mastering.site.clock import attempt, keep_time
from mastering.site.database import django_with_database, migrate
from mastering.site.home import open_home
from mastering.site.processes import Kept, child_process
from mastering.site.web import bind, start_web, welcome_admin

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def serve(host: str, port: int, demo: bool) -> None:
    exit_on_signals()
    with ExitStack() as stack:
        listener = stack.enter_context(bind(host, port))
        home = open_home()
        stack.enter_context(_only_server(home))
        postgres = stack.enter_context(django_with_database(home, may_share=False))
        migrate()
        children = [*filter(None, [postgres]), *stack.enter_context(_workers())]

        def revive() -> None:
            for child in children:
                child.revive()

        welcome_admin()
        if demo:
            _build_demo(revive)
        start_web(host, listener)
        keep_time(revive)


def exit_on_signals() -> None:
    def stop(signum: int, frame: object) -> None:
        for each in _STOP_SIGNALS:
            signal.signal(each, signal.SIG_IGN)  # a second Ctrl-C must not cut the tidying short
        raise SystemExit(0)

    for each in _STOP_SIGNALS:
        signal.signal(each, stop)


@contextmanager
def _only_server(home: Path) -> Iterator[None]:
    lock = FileLock(home / "serve.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another `samewise serve` is already using {home}.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _workers() -> Iterator[list[Kept]]:
    from kombu.exceptions import OperationalError

    from mastering.site.celery import JOBS_QUEUE, LEARNER_QUEUE, app

    if settings.OUTSIDE_BROKER_URL:
        try:
            app.connection().ensure_connection(max_retries=0).close()
        except (OperationalError, KeyError) as error:
            raise InputError(
                f"The broker in CELERY_BROKER_URL cannot be reached: {error}"
            ) from error
    ready, tell_ready = os.pipe()
    with ExitStack() as stack:
        workers = []
        for queue in (JOBS_QUEUE, LEARNER_QUEUE):
            command = [sys.executable, "-P", "-m", "mastering.site.worker", queue, str(tell_ready)]
            # A job is one transaction, so a worker can be stopped cold; its job starts again later.
            start = partial(
                child_process, command, stop_with=signal.SIGKILL, patience=3, pass_fds=[tell_ready]
            )
            workers.append(stack.enter_context(Kept(f"The worker for {queue}", start)))
        for _ in workers:
            while not select.select([ready], [], [], 0.2)[0]:
                if any(worker.has_ended for worker in workers):
                    raise InputError("A worker did not start. Its messages are above.")
            os.read(ready, 1)
        yield workers


def _build_demo(revive: Callable[[], None]) -> None:
    from django.contrib.auth.models import User

    from mastering.jobs.sweeper import sweep
    from mastering.projects.services.accounts import ADMIN
    from mastering.workflow.demo import add_demo

    if last_job := add_demo(User.objects.get(username__iexact=ADMIN)):
        print("Building the demo project…", flush=True)
        while last_job.is_active:
            revive()
            attempt(sweep)
            time.sleep(0.2)
            last_job.refresh_from_db()
