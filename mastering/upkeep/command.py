"""Runs `samewise refresh`.

It does the work itself unless a running server's worker gets there first.
"""

import json
import time
from contextlib import ExitStack
from pathlib import Path

from celery import current_app
from django.core.files import File

from mastering.engine.core.errors import InputError, quoted
from mastering.jobs.models import ACTIVE, Job, State
from mastering.jobs.runner import run_job
from mastering.jobs.sweeper import sweep
from mastering.projects.models import Member, Role
from mastering.upkeep.models import Mode, Refresh
from mastering.upkeep.services.feeds import fetch_now
from mastering.upkeep.services.refreshes import confirm_refresh, source_named, start_refresh

_POLL_SECONDS = 0.3


def refresh(
    project: int,
    source: str,
    file: Path | None,
    mode: str | None,
    user: str,
    confirm: bool,
    column: list[list[str]],
) -> None:
    managers = Member.objects.filter(project=project, role=Role.MANAGER).order_by("pk")
    manager = (managers.filter(user__username__iexact=user) if user else managers).first()
    if manager is None:
        raise InputError(
            f"There is no project {project}{user and f' that {quoted(user)} manages'}."
        )
    named = source_named(manager.project, source)
    current_app.loader.import_default_modules()
    with ExitStack() as stack:
        if file:
            opened = File(stack.enter_context(file.open("rb")))
            job = start_refresh(manager, named, Mode(mode or Mode.REPLACE), opened)
        else:
            job = fetch_now(manager, named, Mode(mode) if mode else None)
    _finish(job)
    if confirm and Refresh.objects.get(pk=job.arguments["refresh"]).is_halted:
        _finish(job := confirm_refresh(manager, job.pk, {x[0]: x[1] for x in column}))
    if job.state != State.SUCCEEDED:
        raise InputError(job.error or "The refresh was cancelled.")
    print(json.dumps(job.result, indent=2))


def _finish(job: Job) -> None:
    ahead = Job.objects.filter(project=job.project, state__in=ACTIVE, pk__lte=job.pk).order_by("pk")
    while first := ahead.first():
        run_job(first.pk)
        sweep()
        time.sleep(_POLL_SECONDS)
    job.refresh_from_db()
