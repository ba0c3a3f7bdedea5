from django.db import transaction
from django.db.models import Q

from labeling.pairs.models import Answer, Label, Question
from mastering.blocking.models import PairRun
from mastering.engine.core.errors import InputError
from mastering.entities.models import ClusterRun
from mastering.jobs.queries import active_kinds
from mastering.projects.models import Member, Role
from mastering.sources.models import PreparedRun, Source
from mastering.sources.services.imports import delete_source


def why_source_must_stay(source: Source) -> str:
    """Empty if nothing that people decided, and no entity id, rests on it."""
    project, name = source.project, source.name
    naming = Q(project=project) & (Q(left_source=name) | Q(right_source=name))
    if Answer.objects.filter(naming).exists() or Label.objects.filter(naming).exists():
        return "People have answered questions about its records, and their answers must stay."
    if ClusterRun.objects.filter(project=project, created_at__gte=source.created_at).exists():
        return "Its records have been clustered, and their entity ids must stay."
    if active_kinds(project):
        return "A job is running. Wait until it ends, or cancel it."
    return ""


@transaction.atomic
def remove_source(manager: Member, source: Source) -> None:
    manager.require(Role.MANAGER)
    manager.project.lock()
    if obstacle := why_source_must_stay(source):
        raise InputError(obstacle)
    Question.objects.filter(project=source.project).delete()
    for runs in (PairRun, PreparedRun):
        for run in runs.objects.filter(project=source.project, created_at__gte=source.created_at):
            run.discard()
    delete_source(manager, source)
