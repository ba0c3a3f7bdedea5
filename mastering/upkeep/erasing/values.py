"""Removes an erased record's values from where people and jobs may have copied them."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import Model, TextField

from labeling.pairs.models import Team
from mastering.blocking.models import Estimate
from mastering.engine.core.decisions import PAIR_COLUMNS
from mastering.engine.core.records import SourceTable
from mastering.engine.core.schema import Tag
from mastering.engine.preparing.text import squeeze
from mastering.entities.models import ClusterRun, Override
from mastering.entities.queries.clusters import Clusters
from mastering.jobs.models import ACTIVE, Job
from mastering.projects.models import AuditEntry, Project
from mastering.projects.submissions import forget_outcomes
from mastering.sources.models import PreparedRun, SchemaVersion, SetAsideRow, Source, Upload
from mastering.sources.queries import current_schema, sources_of
from mastering.sources.services.uploads import delete_upload
from mastering.sources.store import load_table
from mastering.upkeep.erasing.lists import forget_matched_file, remove_from_answers
from mastering.upkeep.erasing.mentions import tables_about_pairs
from mastering.upkeep.erasing.redacting import ERASED, NATIONAL_DIGITS, Redactor, numbers_in
from mastering.upkeep.erasing.scope import Scope

_NAMES = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME)


def remove_values(
    project: Project,
    scope: Scope,
    versions: Sequence[tuple[Source, SourceTable]],
    of_the_list: Sequence[str],
) -> None:
    """Removes the values of old versions, overrides and the list that no remaining record has."""
    _remove_derived(project)
    overrides = [*Override.objects.filter(project=project)]
    run = ClusterRun.current(project)
    living = Clusters(run).named({each.entity_id for each in overrides}) if run else {}
    own = [each for each in overrides if _is_theirs(each, scope, each.entity_id in living)]
    values = {ref.id for ref in scope.records} | {each.value for each in own} | {*of_the_list}
    for source, table in versions:
        values.update(x for each in _with_names_in_words(source, table) for x in each.to_pylist())
    values |= {number for each in values if each for number in numbers_in(each)}
    redact = Redactor(_distinctive(project, [each for each in values if each]))

    remove_from_answers(project, scope, redact)
    for each in overrides:
        if each in own or (redact.finds(each.value) and {*each.refs} & {*scope.records}):
            each.delete()
    for row in SetAsideRow.objects.filter(source__project=project).select_related("source"):
        is_theirs = any((row.source.name, cell) in scope.records for cell in row.cells)
        if is_theirs or any(map(redact.finds, row.cells)):
            row.delete()
    for model in (*tables_about_pairs(), Team):
        _redact_texts(project, model, redact)
    for version in SchemaVersion.objects.filter(project=project):
        rules = version.spec.get("value_rules", [])
        version.spec["value_rules"] = [x for x in rules if not redact.finds(x["value"])]
        version.save()
    for entry in AuditEntry.objects.filter(project=project, details__icontains='": "'):
        if named := [name for name, x in entry.details.items() if redact.finds(str(x))]:
            entry.details |= dict.fromkeys(named, ERASED)
            entry.save()


def _is_theirs(override: Override, scope: Scope, has_its_entity: bool) -> bool:
    """Tells whether an override goes with the erased records.

    An override stays with its entity, whichever records have left that since.
    """
    erased = [ref in scope.records for ref in override.refs]
    is_mostly = bool(scope.entity_ids) and not has_its_entity and 2 * sum(erased) >= len(erased)
    return all(erased) or is_mostly or override.entity_id in scope.entity_ids


def _with_names_in_words(source: Source, table: SourceTable) -> Iterator[pa.Array]:
    """Yields each column's values. People write a surname alone, so a name's words count too."""
    schema = current_schema(source.project)
    (feeds,) = (each.feeds for each in schema.sources if each.name == source.name)
    names = {x for name in schema.tagged(*_NAMES) if name in feeds for x in feeds[name].columns}
    for name in table.values.column_names:
        cells = table.values[name].combine_chunks()
        yield cells
        if name in names:
            yield pc.utf8_split_whitespace(cells).flatten()


def _distinctive(project: Project, values: list[str]) -> list[str]:
    left = pa.array(values, pa.string())
    for source in sources_of(project):
        for cells in _with_names_in_words(source, load_table(source)):
            left = left.filter(pc.invert(pc.is_in(_comparable(left), _comparable(cells.unique()))))
    found: list[str] = left.to_pylist()
    return found


def _comparable(values: pa.Array) -> pa.Array:
    texts = squeeze(values)
    return pc.if_else(
        pc.ascii_is_decimal(texts), pc.utf8_slice_codeunits(texts, -NATIONAL_DIGITS), texts
    )


def _redact_texts(project: Project, model: type[Model], redact: Redactor) -> None:
    fields = {x.name for x in model._meta.fields if isinstance(x, TextField)} - {*PAIR_COLUMNS}
    for field in sorted(fields):
        typed = model._default_manager.filter(project=project).exclude(**{field: ""})
        for key, text in typed.values_list("pk", field):
            if (redacted := redact(text)) != text:
                typed.filter(pk=key).update(**{field: redacted})


def _remove_derived(project: Project) -> None:
    """Removes whatever quotes values in a form that a search could miss."""
    forget_outcomes(project)
    forget_matched_file(project)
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
