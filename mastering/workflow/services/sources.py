from django.db import transaction
from django.db.models import Q

from labeling.pairs.models import Answer, Label, Question, Skip, Step
from mastering.blocking.models import PairRun
from mastering.engine.core.errors import InputError
from mastering.engine.preparing.mapping import without_source
from mastering.entities.models import ClusterRun
from mastering.jobs.queries import active_kinds
from mastering.projects.models import Member, Role
from mastering.sources.models import PreparedRun, Source
from mastering.sources.queries import current_schema
from mastering.sources.queries.parties import names_within
from mastering.sources.services.imports import delete_source
from mastering.sources.services.schema import orphaned_by

_EMPTY_IT = "To take its records out, refresh it with an empty file."


def why_in_use(source: Source) -> str:
    """Says which decisions or entity ids name the source's records. It is empty if none do."""
    project, naming = source.project, _naming(source)
    if Answer.objects.filter(naming).exists() or Label.objects.filter(naming).exists():
        return f"People have answered questions about it, and their answers must stay. {_EMPTY_IT}"
    if ClusterRun.objects.filter(project=project, created_at__gte=source.created_at).exists():
        return f"Its records have been clustered, and their entity ids must stay. {_EMPTY_IT}"
    return ""


def why_source_must_stay(source: Source) -> str:
    if in_use := why_in_use(source):
        return in_use
    if source.related_tables.exists():
        return "It has related tables. Remove those first."
    if active_kinds(source.project):
        return "A job is running. Wait until it ends, or cancel it."
    return ""


def losses_without(source: Source) -> list[str]:
    return orphaned_by(source.project, without_source(current_schema(source.project), source.name))


def assignments_about(source: Source) -> int:
    return Question.objects.filter(_naming(source), is_open=True).exclude(for_user=None).count()


@transaction.atomic
def remove_source(manager: Member, source: Source, confirmation: str = "") -> None:
    manager.require(Role.MANAGER)
    manager.project.lock()
    if obstacle := why_source_must_stay(source):
        raise InputError(obstacle)
    # No audit has any of its records, since an audit draws from clusters.
    for about_pairs in (Question, Skip, Step):
        about_pairs.objects.filter(_naming(source)).delete()
    for runs in (PairRun, PreparedRun):
        for run in runs.objects.filter(project=source.project, created_at__gte=source.created_at):
            run.discard()
    delete_source(manager, source, confirmation)


def _naming(source: Source) -> Q:
    names = names_within(source)
    return Q(project=source.project) & (Q(left_source__in=names) | Q(right_source__in=names))
