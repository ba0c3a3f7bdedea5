"""Removes an erased record's values from where people and jobs may have copied them."""

import re
from collections.abc import Sequence

import pyarrow as pa
from django.db import connection
from django.db.models import Model, Q

from labeling.pairs.models import Answer, Label, Question, Skip
from mastering.blocking.models import Estimate
from mastering.engine.core.records import RecordRef
from mastering.entities.models import Override
from mastering.jobs.models import ACTIVE, Job
from mastering.projects.models import AuditEntry, Project
from mastering.sources.models import PreparedRun, SchemaVersion, SetAsideRow, Upload
from mastering.sources.queries import sources_of
from mastering.sources.services.uploads import delete_upload

ERASED = "[erased]"

_SHORTEST = 4
_TYPED: dict[type[Model], tuple[str, ...]] = {
    Answer: ("comment", "ending"),
    Label: ("comment",),
    Skip: ("comment",),
    Question: ("note",),
}
_STILL_HELD = """
    SELECT DISTINCT cell FROM sources_row, unnest(cells) AS cell
    WHERE source_id = ANY(%(sources)s) AND cells && %(values)s::text[] AND cell = ANY(%(values)s)"""


def distinctive_values(
    project: Project, refs: Sequence[RecordRef], versions: Sequence[pa.Table]
) -> set[str]:
    """Those that no other record has. Very short ones would be found in any text."""
    values = {x for each in versions for column in each.columns for x in column.to_pylist()}
    values = {each for each in values | {ref.id for ref in refs} if len(each or "") >= _SHORTEST}
    with connection.cursor() as cursor:
        sources = [*sources_of(project).values_list("pk", flat=True)]
        cursor.execute(_STILL_HELD, {"sources": sources, "values": [*values]})
        return values - {cell for (cell,) in cursor.fetchall()}


def remove_values(job: Job, values: set[str], refs: Sequence[RecordRef]) -> None:
    project = job.project
    _remove_derived(project)
    aside = SetAsideRow.objects.filter(source__project=project)
    for ref in refs:
        aside.filter(source__name=ref.source, cells__contains=[ref.id]).delete()
    if not values:
        return
    aside.filter(cells__overlap=[*values]).delete()
    longest_first = sorted(values, key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)", re.I)
    for model, fields in _TYPED.items():
        for field in fields:
            typed = model._default_manager.filter(~Q(**{field: ""}), project=project)
            for key, text in typed.values_list("pk", field):
                if pattern.search(text):
                    typed.filter(pk=key).update(**{field: pattern.sub(ERASED, text)})
    for override in Override.objects.filter(project=project):
        if pattern.search(override.value) and set(refs) & set(override.decision.records):
            override.delete()
    for version in SchemaVersion.objects.filter(project=project):
        rules = version.spec.get("value_rules", [])
        version.spec["value_rules"] = [x for x in rules if not pattern.search(x["value"])]
        version.save()
    for entry in AuditEntry.objects.filter(project=project, details__icontains='": "'):
        if named := [name for name, x in entry.details.items() if pattern.search(str(x))]:
            entry.details |= dict.fromkeys(named, ERASED)
            entry.save()


def _remove_derived(project: Project) -> None:
    """Whatever quotes values in a form that a search could miss."""
    Estimate.objects.filter(project=project).delete()
    PreparedRun.objects.filter(project=project).update(doubts=[])
    for upload in Upload.objects.filter(project=project):
        delete_upload(upload)
    for source in sources_of(project):
        source.notes = [note for note in source.notes if '"' not in note]
        source.save(update_fields=["notes"])
    ended = Job.objects.filter(project=project).exclude(state__in=ACTIVE)
    ended.exclude(error="").update(error="An erasure has removed the reason.", question=None)
    for each in ended.exclude(result__isnull=True):
        counts = {x: value for x, value in each.result.items() if not isinstance(value, list)}
        ended.filter(pk=each.pk).update(result=counts)
