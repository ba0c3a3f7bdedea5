from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.shortcuts import get_object_or_404

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.reading.limits import check_file_size
from mastering.jobs.models import ACTIVE, Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.models import Source
from mastering.sources.queries import sources_of
from mastering.upkeep.halts import EMPTY_FILE
from mastering.upkeep.incoming import Answers, checked_answers
from mastering.upkeep.models import WATCHED_FOLDER, ColumnQuestion, Mode, Refresh


def source_named(project: Project, name: str) -> Source:
    if source := sources_of(project).filter(name=name).first():
        return source
    known = ", ".join(quoted(each.name) for each in sources_of(project)) or "none"
    raise InputError(f"There is no source {quoted(name)}. The project has {known}.")


@transaction.atomic
def start_refresh(
    manager: Member, source: Source, mode: Mode, file: "File[bytes] | None", **fetching: str
) -> Job:
    """Queues a refresh.

    With no file, the job fetches one: the watched one at `path`, or else the source's query.
    """
    manager.require(Role.MANAGER)
    manager.project.lock()
    if mode is Mode.REPLACE or not Refresh.holding_up(source):
        for earlier in Refresh.objects.filter(source=source).exclude(job__state__in=ACTIVE):
            earlier.path.unlink(missing_ok=True)
    origin = "a file" if file else WATCHED_FOLDER if fetching else "the query"
    refresh = Refresh.objects.create(source=source, mode=mode, origin=origin)
    refresh.path.parent.mkdir(parents=True, exist_ok=True)
    if file:
        check_file_size(file.size)
        with refresh.path.open("wb") as stored:
            stored.writelines(file.chunks())
    return _start(manager, refresh, **fetching)


def start_emptying(manager: Member, source: Source) -> Job:
    """Takes all of a source's records out, as a confirmed refresh with an empty file does."""
    nothing = ContentFile(b"", "empty.csv")
    return start_refresh(manager, source, Mode.REPLACE, nothing, confirms=EMPTY_FILE)


@transaction.atomic
def confirm_refresh(manager: Member, refresh_job_id: int, answers: Answers) -> Job:
    """Lets a halted refresh go on. A column that `answers` leaves out is taken as it said."""
    refresh, later = _halted(manager, refresh_job_id)
    assert refresh.job
    asked = refresh.question or ColumnQuestion([], [], "")
    given = checked_answers(answers, [each.name for each in asked.new], asked.gone)
    columns = {
        x.name: None if x.same_as in given.values() else x.same_as for x in asked.new
    } | given
    if asked.id_column in asked.gone and asked.id_column not in columns.values():
        raise InputError(f"Say which column is the id column, {quoted(asked.id_column)}.")
    job = _start(manager, refresh, confirms=refresh.job.error, columns=columns)
    for each in later:
        _start(manager, each)
    return job


@transaction.atomic
def discard_refresh(manager: Member, refresh_job_id: int) -> None:
    refresh, later = _halted(manager, refresh_job_id)
    audit(manager, "refresh discarded", job=refresh_job_id)
    transaction.on_commit(lambda: refresh.path.unlink(missing_ok=True), robust=True)
    for each in later:
        _start(manager, each)


def _halted(manager: Member, refresh_job_id: int) -> tuple[Refresh, list[Refresh]]:
    """Gives the refresh whose halt the manager saw, and those that wait for it."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    job = get_object_or_404(Job, project=manager.project, kind=Kind.REFRESH, pk=refresh_job_id)
    refresh = get_object_or_404(Refresh, pk=job.arguments["refresh"])
    halted = Refresh.halted(refresh.source)
    later = Refresh.objects.filter(source=refresh.source, pk__gt=refresh.pk)
    if refresh.is_in_turn:
        later = later.filter(job__state__in=ACTIVE)
    if refresh.job != job or refresh not in halted or later.exists():
        raise InputError("Only a source's latest refresh can be confirmed, and only if it halted.")
    if refresh.is_held_up:
        raise InputError("An earlier file of the watched folder has halted. Begin with that one.")
    return refresh, [each for each in halted if each.pk > refresh.pk]


def _start(manager: Member, refresh: Refresh, **more: object) -> Job:
    name = refresh.source.name
    refresh.job = start_job(manager, Kind.REFRESH, None, name=name, refresh=refresh.pk, **more)
    refresh.save()
    return refresh.job
