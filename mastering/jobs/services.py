"""A project's jobs run one at a time, in the order that they were started."""

from pathlib import Path
from typing import Any

from celery import current_app
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from mastering.jobs.models import ACTIVE, Job, Kind, State
from mastering.jobs.webhooks import announce
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit

RUN_TASK = "samewise.run_job"


@transaction.atomic
def start_job(
    member: Member, kind: Kind, upload: "File[bytes] | Path | None" = None, **arguments: Any
) -> Job:
    """Queues a job. The caller has checked the member's role."""
    job = Job.objects.create(
        project=member.project, started_by=member.user, kind=kind, arguments=arguments
    )
    job.upload.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(upload, Path):
        job.upload.hardlink_to(upload)
    elif upload is not None:
        with job.upload.open("wb") as file:
            file.writelines(upload.chunks())
    audit(member, "job started", job=job.pk, kind=kind)
    dispatch_next(job.project_id)
    return job


@transaction.atomic
def cancel_job(member: Member, job: Job) -> None:
    """Cancels a job at once: a worker that is still busy can no longer commit."""
    if job.started_by != member.user:
        member.require(Role.MANAGER)
    uncommitted = Job.objects.filter(state__in=ACTIVE, result__isnull=True)
    if end_job(job, uncommitted, State.CANCELLED):
        audit(member, "job cancelled", job=job.pk)
    job.refresh_from_db()


def end_job(job: Job, if_among: QuerySet[Job], state: State, **outcome: Any) -> bool:
    """Ends a job conditionally, so that of a result, a failure and a Cancel exactly one wins."""
    ended = if_among.filter(pk=job.pk).update(state=state, finished_at=Now(), **outcome)
    if ended:
        if state == State.FAILED:
            announce(job.project_id, "job.failed", job=job.pk, kind=job.kind)
        transaction.on_commit(lambda: job.upload.unlink(missing_ok=True), robust=True)
        dispatch_next(job.project_id)
    return bool(ended)


def dispatch_next(project_id: int) -> None:
    """Sends the next job to a worker. If the message is lost, the sweeper sends it again."""

    def send() -> None:
        first = Job.objects.filter(project=project_id, state__in=ACTIVE).order_by("pk").first()
        if first and first.state == State.QUEUED:
            current_app.send_task(RUN_TASK, [first.pk])

    transaction.on_commit(send, robust=True)
