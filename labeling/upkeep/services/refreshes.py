from django.core.files import File
from django.db import transaction
from django.shortcuts import get_object_or_404

from labeling.upkeep.models import Mode, Refresh
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.reading.limits import check_file_size
from mastering.jobs.models import ACTIVE, Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Project, Role
from mastering.sources.models import Source
from mastering.sources.queries import sources_of


def source_named(project: Project, name: str) -> Source:
    if source := sources_of(project).filter(name=name).first():
        return source
    known = ", ".join(quoted(each.name) for each in sources_of(project)) or "none"
    raise InputError(f"There is no source {quoted(name)}. The project has {known}.")


@transaction.atomic
def start_refresh(
    manager: Member, source: Source, mode: Mode, file: "File[bytes] | None", **fetching: str
) -> Job:
    """With no file, the job fetches one: the watched one at `path`, or else the source's query."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    for earlier in Refresh.objects.filter(source=source).exclude(job__state__in=ACTIVE):
        earlier.path.unlink(missing_ok=True)
    origin = "a file" if file else "the watched folder" if fetching else "the query"
    refresh = Refresh.objects.create(source=source, mode=mode, origin=origin)
    refresh.path.parent.mkdir(parents=True, exist_ok=True)
    if file:
        check_file_size(file.size)
        with refresh.path.open("wb") as stored:
            stored.writelines(file.chunks())
    return _start(manager, refresh, **fetching)


@transaction.atomic
def confirm_refresh(manager: Member, refresh_job_id: int) -> Job:
    manager.require(Role.MANAGER)
    manager.project.lock()
    ours = Refresh.objects.filter(source__project=manager.project)
    refresh = get_object_or_404(
        ours, pk=get_object_or_404(Job, pk=refresh_job_id).arguments.get("refresh")
    )
    if not refresh.is_halted or ours.filter(source=refresh.source, pk__gt=refresh.pk).exists():
        raise InputError("Only a source's latest refresh can be confirmed, and only if it halted.")
    return _start(manager, refresh, confirmed=True)


def _start(manager: Member, refresh: Refresh, **more: object) -> Job:
    name = refresh.source.name
    refresh.job = start_job(manager, Kind.REFRESH, None, name=name, refresh=refresh.pk, **more)
    refresh.save()
    return refresh.job
