"""Chooses where a project's heavy stages run: in memory, in parts on disk, or on Spark."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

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
    """Opens the project's backend.

    Spark has one context at a time, so a job may not open this twice at once.
    """
    if not project.spark_master:
        with embedded_backend(project) as backend:
            yield backend
        return
    _check_allowed(project.spark_master)
    with on_spark(project.spark_master, project.scratch, check=cancel_check.get()) as backend:
        yield backend


def embedded_backend(project: Project) -> AbstractContextManager[Backend]:
    """Keeps the records in parts on disk if they would not fit a job's memory."""
    if MEMORY_A_BYTE * import_string(_READER_OF_SIZE)(project) <= settings.JOB_MEMORY:
        return nullcontext(IN_MEMORY)
    return on_disk(settings.JOB_MEMORY, project.scratch)


def _check_allowed(master: str) -> None:
    if master not in settings.SPARK_MASTERS:
        raise InputError(
            f"The Spark master {quoted(master)} is not allowed. An administrator can add it to "
            "SAMEWISE_SPARK_MASTERS, or a manager can choose the embedded engine."
        )
