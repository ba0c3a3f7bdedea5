"""Brings settings into a project: from a file, or with the trained model from another project."""

from django.db import transaction
from msgspec import structs

from mastering.blocking.models import BlockingVersion
from mastering.blocking.services import carry_model, save_model
from mastering.engine.core.errors import InputError
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.settings.counterparts import Answers, Counterparts
from mastering.engine.settings.file import SettingsFile, read_settings
from mastering.engine.settings.moving import moved
from mastering.entities.models import ClusterRun, OutputsVersion
from mastering.entities.queries.scores import trained_model
from mastering.entities.services.settings import change_outputs
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.projects.services.projects import create_project
from mastering.related.services import take_totals
from mastering.sources.models import SchemaVersion
from mastering.sources.queries import required_version, sources_of
from mastering.sources.queries.related import related_specs, related_tables
from mastering.sources.services.schema import save_schema
from mastering.sources.store import load_table
from mastering.workflow.exports import settings_file_of
from mastering.workflow.models import WaitingSettings
from mastering.workflow.queries.reuse import waiting_in


@transaction.atomic
def copy_project(manager: Member, name: str, *, with_model: bool) -> Member:
    """Makes a project in which this one's settings wait for files. Records and labels stay here."""
    manager.require(Role.MANAGER)
    project, run = manager.project, ClusterRun.current(manager.project)
    required_version(project)
    model = trained_model(run).to_json() if with_model and run and run.pair_run else None
    new = create_project(manager.user, name, project.seed)
    keep_waiting(new, project.name, settings_file_of(project), model)
    audit(manager, "project copied", copy=new.project_id)
    return new


@transaction.atomic
def keep_waiting(manager: Member, origin: str, file: bytes, model: bytes | None = None) -> None:
    """Keeps settings until their questions are answered, in place of any that were waiting."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    WaitingSettings.objects.update_or_create(
        project=manager.project, defaults={"origin": origin, "settings": file, "model": model}
    )


@transaction.atomic
def discard_waiting(manager: Member) -> WaitingSettings:
    manager.require(Role.MANAGER)
    manager.project.lock()
    if (waiting := waiting_in(manager.project)) is None:
        raise InputError("No settings are waiting. They have been used or discarded already.")
    waiting.delete()
    return waiting


@transaction.atomic
def use_waiting(manager: Member, answers: Answers, confirmation: str = "") -> None:
    waiting = discard_waiting(manager)
    model = TrainedModel.from_json(bytes(waiting.model)) if waiting.model else None
    import_settings(manager, bytes(waiting.settings), answers, confirmation, model, waiting.origin)


@transaction.atomic
def import_settings(
    manager: Member,
    file: bytes,
    answers: Answers,
    confirmation: str = "",
    model: TrainedModel | None = None,
    origin: str = "",
) -> None:
    """Applies all of a settings file or none. The seed and how each file was read stay the same."""
    manager.require(Role.MANAGER)
    project, given = manager.project, read_settings(file)
    project.lock()
    version = required_version(project)
    for spec in given.settings.related_tables:
        if table := related_tables(project).filter(name=spec.name).first():
            take_totals(manager, table, spec.sums, spec.latest)
    sources = {each.name: load_table(each).values for each in sources_of(project)}
    paired = _answered(Counterparts(given.settings.schema, sources, answers))
    related, losses = related_specs(project), list[str]()
    if paired.sources:
        here, losses = moved(given.settings, paired, tuple(related))
        given = SettingsFile(here, given.lines)
    settings = given.fitted(sources, version.schema, related)
    try:
        model = model and model.for_sources(settings.schema, paired.sources)
    except InputError as reason:
        model, losses = None, [*losses, f"The trained model would be left behind. {reason}"]
    replaced = [SchemaVersion, OutputsVersion, *[BlockingVersion] * bool(settings.blocking)]
    save_schema(manager, settings.schema, confirmation, replaced=replaced, losses=losses)
    if settings.blocking:
        save_model(manager, settings.blocking)
    change_outputs(manager, **structs.asdict(settings.outputs))
    if model:
        carry_model(manager, model, origin)
    audit(manager, "settings imported")


def _answered(paired: Counterparts) -> Counterparts:
    """Refuses while a question is open, since no guess may be taken unseen.

    If some of the sources are here by name, the others may stay unpaired.
    """
    answers, schema = paired.answers, paired.schema
    if any(each.name in paired.tables for each in schema.sources):
        unpaired = dict.fromkeys(each.name for each in schema.sources)
        answers = answers._replace(sources={**unpaired, **answers.sources})
    paired = Counterparts(schema, paired.tables, answers)
    if question := next((each for each in paired.questions if not each.is_answered), None):
        raise InputError(str(question))
    return paired
