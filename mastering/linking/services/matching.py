"""Starts the jobs that read a list and match a file to it."""

import msgspec
from django.db import transaction

from mastering.engine.core.errors import InputError
from mastering.engine.reading.limits import check_file_size
from mastering.jobs.models import ACTIVE, Job, Kind, State
from mastering.jobs.services import start_job
from mastering.linking.inputs import LinkSettings, NewFile, NewList
from mastering.linking.models import LinkRun, MasterList
from mastering.linking.queries import NO_LIST, run_or_404
from mastering.projects.models import Member, Role


@transaction.atomic
def start_list(manager: Member, new: NewList) -> Job:
    job = _start_reading(manager, Kind.LIST_IMPORT, new)
    if LinkRun.current(manager.project):
        start_job(manager, Kind.LINK)
    return job


@transaction.atomic
def start_file(manager: Member, new: NewFile) -> Job:
    coming = Job.objects.filter(project=manager.project, kind=Kind.LIST_IMPORT, state__in=ACTIVE)
    if not (coming.exists() or MasterList.current(manager.project)):
        raise InputError(NO_LIST)
    return _start_reading(manager, Kind.LINK, new)


@transaction.atomic
def start_with(manager: Member, settings: LinkSettings) -> Job:
    manager.require(Role.MANAGER)
    manager.project.lock()
    run_or_404(manager.project)
    return start_job(manager, Kind.LINK, precision=settings.precision, said=settings.columns)


def match_again(member: Member) -> None:
    """Queues one job for all the answers so far. The lock keeps it from starting without ours."""
    waiting = Job.objects.filter(project=member.project, kind=Kind.LINK, state=State.QUEUED)
    if LinkRun.current(member.project) and not waiting.filter(arguments={}).select_for_update():
        start_job(member, Kind.LINK)


def _start_reading(manager: Member, kind: Kind, new: NewList | NewFile) -> Job:
    manager.require(Role.MANAGER)
    check_file_size(new.file.size or 0)
    options = msgspec.to_builtins(new.options)
    return start_job(manager, kind, new.file, name=new.file.name or "", options=options)
