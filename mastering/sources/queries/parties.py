"""Reads the second parties of a project's sources."""

from mastering.engine.core.schema import SourceSpec
from mastering.projects.models import Project
from mastering.sources.models import SchemaVersion, Source
from mastering.sources.queries import current_schema


def names_within(source: Source) -> list[str]:
    """Gives the names under which a source's rows are records: its own, and its parties'."""
    parties = current_schema(source.project).parties_of(source.name)
    return [source.name, *(each.name for each in parties)]


def past_and_present_parties(project: Project) -> dict[str, SourceSpec]:
    """Gives each as it last was. Decisions and old runs may still name one that was removed."""
    versions = SchemaVersion.objects.filter(project=project, spec__sources__icontains='"of":')
    return {each.name: each for x in versions.order_by("pk") for each in x.schema.parties}
