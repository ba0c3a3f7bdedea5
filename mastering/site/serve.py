"""`samewise serve`: the database, the workers and the web server, started and stopped together."""

import errno
import gc
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from mastering.engine.core.errors import InputError
from mastering.site.database import django_with_database, migrate
from mastering.site.home import open_home
from mastering.site.processes import Process, child_process

_WEB_THREADS = 12
_SWEEP_SECONDS = 5
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def serve(host: str, port: int, demo: bool) -> None:
    for each in _STOP_SIGNALS:
        signal.signal(each, _stop)
    with ExitStack() as stack:
        listener = stack.enter_context(_bind(host, port))
        home = open_home()
        stack.enter_context(_only_server(home))
        os.environ.setdefault("SAMEWISE_ALLOWED_HOSTS", "*" if host in ("0.0.0.0", "::") else host)
        stack.enter_context(django_with_database(home, may_share=False))
        migrate()
        workers = stack.enter_context(_workers())
        _welcome(demo, workers)
        _start_web(listener)
        _start_beat()
        name = f"[{host}]" if ":" in host else host
        print(
            f"Samewise is at http://{name}:{listener.getsockname()[1]}/ (Ctrl-C stops it)",
            flush=True,
        )
        while True:
            _watch(workers, _SWEEP_SECONDS)


def _stop(signum: int, frame: object) -> None:
    for each in _STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)  # a second Ctrl-C must not cut the tidying short
    raise SystemExit(0)


def _bind(host: str, port: int) -> socket.socket:
    """First of all, so that a taken port costs nothing. It listens only once all is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is already in use. Choose another with --port."
            ) from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    return listener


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
def _workers() -> Iterator[list[Process]]:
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
        workers = [
            # A job is one transaction, so a worker can be stopped cold; its job starts again later.
            stack.enter_context(
                child_process(
                    [sys.executable, "-P", "-m", "mastering.site.worker", queue, str(tell_ready)],
                    stop_with=signal.SIGKILL,
                    patience=3,
                    pass_fds=[tell_ready],
                )
            )
            for queue in (JOBS_QUEUE, LEARNER_QUEUE)
        ]
        for _ in workers:
            while not select.select([ready], [], [], 0.2)[0]:
                _check_alive(workers)
            os.read(ready, 1)
        yield workers


def _welcome(demo: bool, workers: list[Process]) -> None:
    from django.contrib.auth.models import User

    from labeling.workflow.demo import add_demo
    from mastering.projects.services.accounts import ADMIN, create_first_admin

    if password := create_first_admin():
        print(f"Sign in as {ADMIN}. This is shown only once.\nPassword: {password}", flush=True)
    else:
        print(
            f"Sign in as {ADMIN}. `samewise changepassword {ADMIN}` sets a new password.",
            flush=True,
        )
    if demo and (last_job := add_demo(User.objects.get(username__iexact=ADMIN))):
        print("Building the demo project…", flush=True)
        while last_job.is_active:
            _watch(workers, 0.2)
            last_job.refresh_from_db()


def _start_web(listener: socket.socket) -> None:
    import waitress
    from django.urls import reverse

    from mastering.engine.reading.limits import MAX_FILE_BYTES
    from mastering.site.wsgi import application

    reverse("projects")  # loads every view now, and not in the first request
    gc.freeze()  # or each full collection would walk all those modules while requests wait
    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=_WEB_THREADS,
        max_request_body_size=2 * MAX_FILE_BYTES,
    )
    threading.Thread(target=server.run, daemon=True).start()


def _start_beat() -> None:
    from celery.beat import Scheduler, Service

    from mastering.site.celery import app

    beat = Service(app, scheduler_cls=Scheduler)  # the default one would write a file
    threading.Thread(target=beat.start, daemon=True).start()


def _watch(workers: list[Process], seconds: float) -> None:
    from django.db import OperationalError, close_old_connections

    from mastering.jobs.sweeper import sweep

    _check_alive(workers)
    try:
        close_old_connections()
        sweep()
    except OperationalError:
        print("The database does not answer. Trying again.", file=sys.stderr, flush=True)
    time.sleep(seconds)


def _check_alive(workers: list[Process]) -> None:
    if any(worker.poll() is not None for worker in workers):
        raise InputError("A worker has stopped, so Samewise stops too. Its messages are above.")
