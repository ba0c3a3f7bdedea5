"""Runs a job. Its work and its success are one transaction, so it happens wholly or not at all."""

import logging
import shutil
import threading
from collections.abc import Callable
from typing import Any, Self

from celery import shared_task
from django.db import Error, connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Now

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress
from mastering.jobs.models import ACTIVE, Job, Kind, State
from mastering.jobs.services import RUN_TASK, end_job
from mastering.projects.cancelling import cancel_check
from mastering.projects.outages import DISK_FULL, is_database_gone, is_disk_full
from mastering.projects.sql import remove_abandoned_spills
from mastering.projects.transactions import NO_TIMEOUTS

Work = Callable[[Job, Progress], dict[str, Any]]

_BEAT_SECONDS = 0.25
_work_by_kind: dict[str, Work] = {}
_finishing_by_kind: dict[str, Callable[[Job, Progress], None]] = {}

logger = logging.getLogger(__name__)


class HaltError(InputError):
    """The work cannot go on without a person's word."""

    def __init__(self, message: str, question: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.question = question


def runs(kind: Kind, then: Callable[[Job, Progress], None] | None = None) -> Callable[[Work], Work]:
    """Registers the function that does one kind of job. Workers import each app's `jobs`.

    `then` is for what no transaction can hold. It follows the commit, and may be run again.
    """

    def register(work: Work) -> Work:
        _work_by_kind[kind] = work
        if then:
            _finishing_by_kind[kind] = then
        return work

    return register


@shared_task(name=RUN_TASK)
def run_job(job_id: int) -> None:
    job = _claim(job_id)
    if job is None:
        return
    ours = Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt)
    try:
        # The heartbeat outlives the transaction, whose lock on the job's row it may be waiting for.
        with _Heartbeat(ours) as heartbeat:
            _do(job, ours, heartbeat.report)
    except _NoLongerOursError:
        pass
    except HaltError as halt:
        end_job(job, ours, State.FAILED, error=str(halt), question=halt.question)
    except InputError as error:
        end_job(job, ours, State.FAILED, error=str(error))
    except Exception as error:
        logger.exception("Job %s failed", job.pk)
        if is_database_gone(error):
            return  # it falls silent, and the sweeper starts it again
        message = f"An unexpected {type(error).__name__} stopped it. The server's log has more."
        end_job(job, ours, State.FAILED, error=DISK_FULL if is_disk_full(error) else message)


def _do(job: Job, ours: QuerySet[Job], progress: Progress) -> None:
    finish = _finishing_by_kind.get(job.kind)
    # A killed job or query may have left values in these.
    shutil.rmtree(job.project.scratch, ignore_errors=True)
    remove_abandoned_spills()
    if job.result is None:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(NO_TIMEOUTS)
            job.result = _work_by_kind[job.kind](job, progress)
            if not ours.update(result=job.result):
                raise _NoLongerOursError
            if not finish:
                end_job(job, ours, State.SUCCEEDED, stage="Done", progress=1)
    if finish:
        finish(job, progress)
        end_job(job, ours, State.SUCCEEDED, stage="Done", progress=1)


def _claim(job_id: int) -> Job | None:
    """Claims a job if it is its turn. A message may arrive twice or early, but one claim wins."""
    ahead = Job.objects.filter(project=OuterRef("project"), state__in=ACTIVE, pk__lt=job_id)
    claimed = Job.objects.filter(~Exists(ahead), pk=job_id, state=State.QUEUED).update(
        state=State.RUNNING, stage="Starting", attempt=F("attempt") + 1, heartbeat_at=Now()
    )
    return Job.objects.get(pk=job_id) if claimed else None


class _NoLongerOursError(Exception):
    """The job was cancelled, or was given to another worker."""


class _Heartbeat(threading.Thread):
    """Writes progress on a connection of its own, where it shows before the work commits."""

    def __init__(self, ours: QuerySet[Job]) -> None:
        super().__init__(daemon=True)
        self._ours = ours
        self._latest = ("Starting", 0.0)
        self._ended = threading.Event()
        self._lost = False

    def check(self) -> None:
        if self._lost:
            raise _NoLongerOursError

    def report(self, stage: str, done: float) -> None:
        self.check()
        self._latest = (stage, float(done))

    def run(self) -> None:
        try:
            while not self._lost and not self._ended.wait(_BEAT_SECONDS):
                stage, done = self._latest
                self._lost = not self._ours.update(stage=stage, progress=done, heartbeat_at=Now())
        except Error:
            self._lost = True  # without a heartbeat it will be given to another worker
        finally:
            connection.close()

    def __enter__(self) -> Self:
        self._outer_check = cancel_check.set(self.check)
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        cancel_check.reset(self._outer_check)
        self._ended.set()
        self.join()
