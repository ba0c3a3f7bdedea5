from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import RecordRef
from mastering.engine.core.schema import Schema, SourceSpec
from mastering.projects.models import Project
from mastering.sources.models import SchemaVersion, Source

_SAMPLED_RECORDS = 200
_SAMPLES = 3


@dataclass(frozen=True)
class RecordValues:
    source: str
    id: str
    values: dict[str, str]
    """As uploaded, for each of the project's attributes in order; empty where there is none."""

    @property
    def ref(self) -> RecordRef:
        return RecordRef(self.source, self.id)


def sources_of(project: Project) -> QuerySet[Source]:
    return Source.objects.filter(project=project).order_by("pk")


def current_version(project: Project) -> SchemaVersion | None:
    return SchemaVersion.objects.filter(project=project).order_by("pk").last()


def required_version(project: Project) -> SchemaVersion:
    version = current_version(project)
    if version is None:
        raise InputError("The project has no records yet. Upload a source first.")
    return version


def current_schema(project: Project) -> Schema:
    version = current_version(project)
    return version.schema if version else Schema()


def record_values(project: Project, refs: Sequence[RecordRef]) -> list[RecordValues]:
    schema = current_schema(project)
    found = {}
    for source, spec in sources_with_specs(project, schema):
        if keys := [ref.id for ref in refs if ref.source == source.name]:
            for key, cells in source.records.filter(key__in=keys).values_list("key", "cells"):
                held = _by_attribute(source, spec, cells)
                values = {each.name: held.get(each.name, "") for each in schema.attributes}
                found[RecordRef(source.name, key)] = RecordValues(source.name, key, values)
    for ref in refs:
        if ref not in found:
            raise InputError(f"There is no record {quoted(ref.id)} in {quoted(ref.source)}.")
    return [found[ref] for ref in refs]


def sample_values(project: Project, schema: Schema) -> dict[str, list[str]]:
    """A few different values of each attribute."""
    samples: dict[str, list[str]] = defaultdict(list)
    for source, spec in sources_with_specs(project, schema):
        for cells in source.records.order_by("key").values_list("cells", flat=True)[
            :_SAMPLED_RECORDS
        ]:
            for name, value in _by_attribute(source, spec, cells).items():
                if len(samples[name]) < _SAMPLES and value not in samples[name]:
                    samples[name].append(value)
    return samples


def sources_with_specs(project: Project, schema: Schema) -> list[tuple[Source, SourceSpec]]:
    specs = {spec.name: spec for spec in schema.sources}
    return [(source, specs[source.name]) for source in sources_of(project).filter(name__in=specs)]


def _by_attribute(source: Source, spec: SourceSpec, cells: list[str | None]) -> dict[str, str]:
    by_column = dict(zip(source.columns, cells, strict=True))
    return {name: value for name, column in spec.columns.items() if (value := by_column[column])}
