"""Picks up after workers that died and messages that were lost."""

from django.conf import settings
from django.db.models.functions import Now

from mastering.jobs.models import Job, State
from mastering.jobs.services import dispatch_next, end_job

MOST_ATTEMPTS = 3


def sweep() -> None:
    silent = Job.objects.filter(heartbeat_at__lt=Now() - settings.JOB_SILENCE)
    abandoned = silent.filter(state=State.RUNNING)
    for job in abandoned.filter(attempt__gte=MOST_ATTEMPTS):
        error = f"Its worker stopped {job.attempt} times. The machine may be short of memory."
        end_job(job, abandoned, State.FAILED, error=error)
    abandoned.update(state=State.QUEUED, stage="Waiting to start again", progress=0)

    waiting = silent.filter(state=State.QUEUED)
    projects = set(waiting.values_list("project", flat=True))
    waiting.update(heartbeat_at=Now())
    for project_id in projects:
        dispatch_next(project_id)
