import msgspec
from django.contrib.auth.models import User
from django.db import transaction

from mastering.blocking.models import BlockingVersion
from mastering.blocking.queries import current_blocking
from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.model import BlockingModel
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.sources.models import SchemaVersion
from mastering.sources.queries import required_version


@transaction.atomic
def save_model(manager: Member, model: BlockingModel) -> BlockingVersion:
    manager.require(Role.MANAGER)
    manager.project.lock()
    data = required_version(manager.project)
    check_model(model, data.schema)
    version = make_current(data, manager.user, model, is_suggested=False)
    audit(manager, "blocking model saved", version=version.pk)
    return version


def make_current(
    data: SchemaVersion, user: User, model: BlockingModel, *, is_suggested: bool
) -> BlockingVersion:
    """An unchanged model keeps its version."""
    project = data.project
    project.lock()
    current = current_blocking(project)
    if current and current.model_for(data) == model:
        return current
    return BlockingVersion.objects.create(
        project=project,
        schema_version=data,
        number=current.number + 1 if current else 1,
        spec=msgspec.to_builtins(model),
        is_suggested=is_suggested,
        created_by=user,
    )


@transaction.atomic
def start_suggestion(manager: Member) -> Job:
    manager.require(Role.MANAGER)
    manager.project.lock()
    return start_job(manager, Kind.SUGGESTION)


def start_estimate(manager: Member) -> Job:
    manager.require(Role.MANAGER)
    return start_job(manager, Kind.ESTIMATE)


@transaction.atomic
def start_pair_run(manager: Member) -> Job:
    manager.require(Role.MANAGER)
    manager.project.lock()
    return start_job(manager, Kind.PAIR_RUN)
