"""Starts the one job that runs every stage that is missing or out of date."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from mastering.blocking.models import PairRun
from mastering.blocking.queries import why_pairs_are_stale
from mastering.engine.core.errors import InputError
from mastering.engine.pipeline import needs_blocking
from mastering.engine.reading.files import source_name
from mastering.entities.queries import current_outputs, needs_pairs
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.inputs import MAX_PROJECT_NAME
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.projects import create_project
from mastering.projects.shapes import File
from mastering.sources.queries import required_version
from mastering.sources.services.imports import import_unseen
from mastering.workflow.inputs import NewResolution

_FILES_NAMED = 3


@transaction.atomic
def start_resolution(verifier: Member) -> Job:
    """Takes the lock that edits take, so that each comes wholly before the run or is refused."""
    verifier.require(Role.VERIFIER)
    verifier.project.lock()
    if pairs_are_due(verifier.project) and not verifier.is_manager:
        raise InputError("The pairs must be generated first, and only a manager can start that.")
    return start_job(verifier, Kind.RESOLUTION)


@transaction.atomic
def resolve_files(user: User, asked: NewResolution) -> Job:
    """Makes a project of the files. The job fails if any of them cannot be imported."""
    manager = create_project(user, asked.name or named_after(asked.files), asked.seed)
    imports = import_unseen(manager, asked.files, asked.id_column)
    return start_job(manager, Kind.RESOLUTION, imports=[each.pk for each in imports])


def named_after(files: Sequence[File]) -> str:
    """Gives a project's name, such as "crm and shop"."""
    names = [source_name(each.name or "") for each in files]
    if len(names) > _FILES_NAMED:
        names[_FILES_NAMED - 1 :] = [f"{len(names) - _FILES_NAMED + 1} more"]
    joined = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return joined[:MAX_PROJECT_NAME].strip() or "Untitled"


def pairs_are_due(project: Project) -> bool:
    """Tells whether clustering needs pairs, and they are missing or out of date."""
    matching, schema = current_outputs(project).matching, required_version(project).schema
    run = PairRun.current(project)
    is_needed = needs_blocking(matching, schema, has_model=needs_pairs(project))
    return is_needed and (run is None or bool(why_pairs_are_stale(run)))
