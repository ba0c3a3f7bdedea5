"""Chooses where a project's heavy stages run: in memory, in parts on disk, or on Spark."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from mastering.engine.backends.disk import on_disk
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import MEMORY_A_BYTE, Backend
from mastering.engine.backends.spark import on_spark
from mastering.engine.core.errors import InputError, quoted
from mastering.projects.cancelling import cancel_check
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit

_READER_OF_SIZE = "mastering.sources.queries.sizes.text_bytes"

_open: ContextVar[Backend | None] = ContextVar("open_backend", default=None)


@transaction.atomic
def set_engine(manager: Member, spark_master: str) -> None:
    """Sets the engine. Both give the same results, so no run becomes stale."""
    manager.require(Role.MANAGER)
    if spark_master:
        _check_allowed(spark_master)
    manager.project.lock()
    manager.project.spark_master = spark_master
    manager.project.save(update_fields=["spark_master"])
    audit(manager, "engine set", spark_master=spark_master)


@contextmanager
def backend_of(project: Project) -> Iterator[Backend]:
    """Opens the project's backend, unless one is open already: Spark has one context at a time."""
    if backend := _open.get():
        yield backend
        return
    with _opened(project) as backend, working_on(backend):
        yield backend


def open_backend() -> Backend:
    """Gives the backend that a job has opened, or else memory."""
    return _open.get() or IN_MEMORY


@contextmanager
def working_on(backend: Backend) -> Iterator[None]:
    before = _open.set(backend)
    try:
        yield
    finally:
        _open.reset(before)


def _opened(project: Project) -> AbstractContextManager[Backend]:
    if not project.spark_master:
        return embedded_backend(project)
    _check_allowed(project.spark_master)
    return on_spark(project.spark_master, project.scratch, check=cancel_check.get())


def embedded_backend(project: Project) -> AbstractContextManager[Backend]:
    """Keeps the records in parts on disk if they would not fit a job's memory."""
    if memory_for_all(project) <= settings.JOB_MEMORY:
        return nullcontext(IN_MEMORY)
    return on_disk(settings.JOB_MEMORY, project.scratch)


def memory_for_all(project: Project) -> int:
    """Estimates the bytes of memory that it takes to work on all the records at once."""
    return int(MEMORY_A_BYTE * import_string(_READER_OF_SIZE)(project))


def _check_allowed(master: str) -> None:
    if master not in settings.SPARK_MASTERS:
        raise InputError(
            f"The Spark master {quoted(master)} is not allowed. An administrator can add it to "
            "SAMEWISE_SPARK_MASTERS, or a manager can choose the embedded engine."
        )
