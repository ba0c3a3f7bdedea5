"""Where a project's heavy stages run: in the job's own process, or on Spark."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import transaction

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.spread.engines import on_spark
from mastering.engine.spread.parts import Workers
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit


@transaction.atomic
def set_engine(manager: Member, spark_master: str) -> None:
    """Both engines give the same results, so no run becomes stale."""
    manager.require(Role.MANAGER)
    if spark_master:
        _check_allowed(spark_master)
    manager.project.lock()
    manager.project.spark_master = spark_master
    manager.project.save(update_fields=["spark_master"])
    audit(manager, "engine set", spark_master=spark_master)


@contextmanager
def workers_of(project: Project) -> Iterator[Workers]:
    """For a project that has a Spark master."""
    _check_allowed(project.spark_master)
    with on_spark(project.spark_master, project.scratch) as workers:
        yield workers


def _check_allowed(master: str) -> None:
    if master not in settings.SPARK_MASTERS:
        raise InputError(
            f"The Spark master {quoted(master)} is not allowed. An administrator can add it to "
            "SAMEWISE_SPARK_MASTERS, or a manager can choose the embedded engine."
        )
