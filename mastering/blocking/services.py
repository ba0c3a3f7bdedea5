import msgspec
from django.contrib.auth.models import User
from django.db import transaction

from mastering.blocking.models import BlockingVersion, CarriedModel
from mastering.blocking.queries import advice_on_model, current_blocking
from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.errors import InputError
from mastering.engine.learning.trained import TrainedModel
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Project, Role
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


def carry_model(manager: Member, model: TrainedModel, origin: str) -> None:
    """Makes it the model that runs start from. The caller holds the project's lock."""
    CarriedModel.objects.filter(project=manager.project).update(in_force=False)
    CarriedModel.objects.create(project=manager.project, origin=origin, content=model.to_json())


@transaction.atomic
def put_model_aside(manager: Member) -> None:
    manager.require(Role.MANAGER)
    manager.project.lock()
    if not CarriedModel.objects.filter(project=manager.project, in_force=True).update(
        in_force=False
    ):
        raise InputError("This project does not start from another's model.")
    audit(manager, "carried model put aside")


def make_current(
    data: SchemaVersion, user: User, model: BlockingModel, *, is_suggested: bool
) -> BlockingVersion:
    """Saves a model as the current one. An unchanged model keeps its version."""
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


@transaction.atomic
def save_and_generate(manager: Member, model: BlockingModel) -> None:
    """Saves the editor's model and generates its pairs.

    Unless the editor was showing this model's estimate, one is made and heeded first.
    """
    project = manager.project
    project.lock()
    shown, had_estimate = current_blocking(project), advice_on_model(project) is not None
    if save_model(manager, model) == shown and had_estimate:
        start_pair_run(manager)
    else:
        start_estimate(manager)
        start_job(manager, Kind.PAIR_RUN, heeds_estimate=True)


def heed_estimate(project: Project) -> None:
    advice = advice_on_model(project)
    if advice is None:
        raise InputError("The model has no estimate yet. Press Generate pairs again.")
    if advice:
        raise InputError("The estimate has a warning. To go ahead, press Generate pairs again.")
