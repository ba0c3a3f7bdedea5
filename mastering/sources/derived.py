"""Keeps what takes all of a run's records to work out, so that no request on many does that work.

A maker fills a folder inside the run's, which serves until its inputs change. A job makes it in
place, and so does a request on few records. A request on many leaves it to a job: a page offers
that job, and a download or an API call starts it and waits.
"""

import shutil
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_type_hints

import msgspec
from django.apps import apps
from django.db import connection
from django.http import HttpRequest, HttpResponseBase
from django.utils.module_loading import import_string

from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.core.errors import InputError
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.fingerprints import digest
from mastering.projects.queries import member_or_404
from mastering.projects.runs import Run
from mastering.projects.services.engine import working_on
from mastering.sources.queries.sizes import needs_a_job

_R = TypeVar("_R", bound=Run)
_Asked = ParamSpec("_Asked")
_Value = TypeVar("_Value")

_BUTTON = "work_out"
_VALUE_FILE = "value.json"
_MOST_KEPT = 20
_POLL_SECONDS = 0.25

_waiting = threading.Semaphore(8)
"""The web server keeps its other threads for the requests that wait for nothing."""
_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)
_is_offering = ContextVar("is_offering", default=False)


class Offer(Exception):  # noqa: N818 - it is no error, and templates show it
    """Stands in a page for what a job has yet to make."""

    def __init__(self, title: str, records: int, job: Job | None) -> None:
        self.title, self.records, self.job = title, records, job
        self.jobs = [job] if job else []


@dataclass(frozen=True)
class Derived(Generic[_R, _Asked]):
    title: str
    """This names the job, and the button that starts it."""
    inputs: Callable[[_R], object]
    """Gives all that the files rest on, beside the run and the arguments."""
    make: Callable[Concatenate[_R, Path, _Asked], None]

    def __call__(self, run: _R, *asked: _Asked.args, **_: _Asked.kwargs) -> Path:
        """Gives the folder of files."""
        inputs, request = digest(self.inputs(run)), _request.get()
        folder = run.folder / "derived" / f"{self.make.__name__}-{inputs}-{digest(asked)}"
        if folder.exists():
            return folder
        if request and needs_a_job(records := run.record_count):  # type: ignore[attr-defined]
            arguments = {
                "title": self.title,
                "maker": f"{self.make.__module__}.{self.make.__name__}",
                "run": [run._meta.label, run.pk],
                "asked": msgspec.to_builtins(asked),
                "folder": folder.name,
            }
            return folder.with_name(_by_a_job(request, run, records, arguments))
        folder.parent.mkdir(exist_ok=True)
        # Under another name first, since two requests may make it at once.
        draft = Path(mkdtemp(prefix="draft-", dir=folder.parent))
        try:
            self.make(run, draft, *asked, **_)
            with suppress(OSError):
                draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        _prune(folder)
        return folder


def derived(
    title: str, inputs: Callable[[Any], object] = lambda _: None
) -> Callable[[Callable[Concatenate[_R, Path, _Asked], None]], Derived[_R, _Asked]]:
    """Declares a maker, at the top of its module. Its arguments must be typed, and fit JSON."""
    return lambda make: Derived(title, inputs, make)


def save_value(folder: Path, value: object) -> None:
    (folder / _VALUE_FILE).write_bytes(msgspec.json.encode(value))


def value_in(folder: Path, kind: type[_Value]) -> _Value:
    return msgspec.json.decode((folder / _VALUE_FILE).read_bytes(), type=kind)


@contextmanager
def offered_in(context: dict[str, Any]) -> Iterator[None]:
    """Lets a page go on without what a job has yet to make. Its template shows `offer`."""
    before = _is_offering.set(True)
    try:
        yield
    except Offer as offer:
        context["offer"] = offer
    finally:
        _is_offering.reset(before)


def in_requests(
    get_response: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    """Makes the middleware that tells makers who is asking, and keeps them off Spark."""

    def answer(request: HttpRequest) -> HttpResponseBase:
        before = _request.set(request)
        try:
            with working_on(IN_MEMORY):
                return get_response(request)
        finally:
            _request.reset(before)

    return answer


def make_for(job: Job) -> str:
    """Makes what a request left to this job, as things stand now, and names its folder."""
    maker, (model, number) = import_string(job.arguments["maker"]), job.arguments["run"]
    run = apps.get_model(model).objects.filter(pk=number).first()
    if run is None or not run.folder.exists():
        raise InputError("The results have been replaced meanwhile. Ask again.")
    kinds = [*get_type_hints(maker.make).values()][2:-1]
    return str(maker(run, *map(msgspec.convert, job.arguments["asked"], kinds)).name)


def _by_a_job(request: HttpRequest, run: Run, records: int, arguments: dict[str, Any]) -> str:
    """Names the folder that a job has made, which may be for newer inputs than the request saw."""
    alike = Job.objects.filter(project=run.project_id, kind=Kind.DERIVATION, arguments=arguments)
    job, member = alike.order_by("pk").last(), member_or_404(request.user, run.project_id)
    is_active = job is not None and job.is_active

    def start() -> Job:
        try:
            return start_job(member, Kind.DERIVATION, **arguments)
        finally:
            connection.close()

    is_pressed = request.headers.get("HX-Trigger-Name") == _BUTTON
    if not is_active and (is_pressed or not _is_offering.get()):
        # On a connection of its own, since no worker sees what a request's transaction holds.
        with ThreadPoolExecutor(1) as thread:
            job = thread.submit(start).result()
    if _is_offering.get():
        raise Offer(arguments["title"], records, job if job and not job.result else None)
    assert job
    if not _waiting.acquire(blocking=False):
        raise InputError(
            f"Too many requests are waiting for jobs. Ask again once job {job.pk} ends."
        )
    try:
        while job.is_active:
            _pause()
            job.refresh_from_db()
    finally:
        _waiting.release()
    if job.result is None:
        raise InputError(job.error or f"The job that this needs was cancelled: {job.title}.")
    return str(job.result["folder"])


def _pause() -> None:
    time.sleep(_POLL_SECONDS)


def _prune(newest: Path) -> None:
    """Keeps a maker's latest folders, and one of older inputs that a request may be reading."""
    maker, inputs, _ = newest.name.split("-")
    folders = sorted(newest.parent.glob(f"{maker}-*"), key=_age, reverse=True)
    older = [each for each in folders if f"-{inputs}-" not in each.name]
    for folder in (*older[1:], *folders[_MOST_KEPT:]):
        shutil.rmtree(folder, ignore_errors=True)


def _age(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # another request has just removed it
        return 0
