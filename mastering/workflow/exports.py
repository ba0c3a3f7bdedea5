"""All that a project has to download."""

import msgspec
from django.http import Http404

from labeling.clusters.exports import DECISIONS_EXPORT, REVIEW_EXPORT
from labeling.pairs.exports import LABELS_EXPORT, TRAINING_EXPORT
from mastering.blocking.models import PairRun
from mastering.blocking.queries import current_blocking, why_pairs_are_stale
from mastering.engine.reading.options import ReadOptions
from mastering.engine.settings.file import Settings, write_settings
from mastering.entities.exports import (
    CHANGES_EXPORTS,
    GOLDEN_LIST_EXPORTS,
    PAIRS_EXPORT,
    changes_since,
)
from mastering.entities.models import Publication
from mastering.entities.queries import current_outputs
from mastering.entities.queries.freshness import Freshness
from mastering.graded.exports import GRADED_PAIRS_EXPORT, GRADED_RULES_EXPORT
from mastering.linking.exports import LINKS_EXPORT
from mastering.linking.models import LinkRun
from mastering.merging.exports import (
    MERGE_EXPORTS,
    PUBLISHED_MERGE_LIST,
    RELATIONSHIPS_EXPORT,
    rekeyed_export,
)
from mastering.projects.downloads import Export
from mastering.projects.models import Project
from mastering.sources.exports import IGNORED_EXPORT, PREPARED_EXPORT, unknown_ids_export
from mastering.sources.queries import current_schema, sources_of
from mastering.sources.queries.related import related_specs, related_tables
from mastering.workflow.result_tables import PUBLISHED_RUN_EXPORTS, RUN_EXPORTS, source_export

_RESULTS, _PUBLISHED = "Latest results", "Published results"


def _settings(project: Project) -> bytes:
    outputs, blocking = msgspec.structs.asdict(current_outputs(project)), current_blocking(project)
    settings = Settings(
        **outputs,
        seed=project.seed,
        reading={
            x.name: msgspec.convert(x.chosen_options, ReadOptions) for x in sources_of(project)
        }
        | {x.name: x.options for x in related_tables(project)},
        schema=current_schema(project),
        blocking=blocking.model if blocking else None,
        related_tables=related_specs(project),
    )
    return write_settings(settings).encode()


SETTINGS_EXPORT = Export(
    "settings",
    "Mappings, tags, bad values, blocking, rules and survivorship.",
    _settings,
    formats=("yaml",),
)


def exports_by_heading(project: Project) -> dict[str, list[Export]]:
    related = related_tables(project)
    return {
        **({"Matched to the master list": [LINKS_EXPORT]} if LinkRun.current(project) else {}),
        _RESULTS: [
            *RUN_EXPORTS,
            *GOLDEN_LIST_EXPORTS,
            REVIEW_EXPORT,
            *MERGE_EXPORTS,
            GRADED_PAIRS_EXPORT,
            *map(source_export, sources_of(project)),
            *map(rekeyed_export, related),
        ],
        _PUBLISHED: [*PUBLISHED_RUN_EXPORTS, *CHANGES_EXPORTS, PUBLISHED_MERGE_LIST],
        "Decisions and settings": [
            LABELS_EXPORT,
            TRAINING_EXPORT,
            DECISIONS_EXPORT,
            RELATIONSHIPS_EXPORT,
            SETTINGS_EXPORT,
            GRADED_RULES_EXPORT,
        ],
        "Earlier stages": [
            PAIRS_EXPORT,
            PREPARED_EXPORT,
            IGNORED_EXPORT,
            *map(unknown_ids_export, related),
        ],
    }


def all_exports(project: Project) -> list[Export]:
    return [export for listed in exports_by_heading(project).values() for export in listed]


def stale_exports(project: Project) -> dict[str, str]:
    """By name, each with the reason of the stage that makes it."""
    freshness, listed = Freshness.of(project), exports_by_heading(project)
    stages = (
        (listed[_RESULTS], freshness and freshness.why_stale),
        (listed[_PUBLISHED], freshness and freshness.why_behind(Publication.current(project))),
        ([PAIRS_EXPORT], why_pairs_are_stale(PairRun.current(project))),
    )
    return {export.name: reason for exports, reason in stages if reason for export in exports}


def export_named(project: Project, name: str) -> Export | None:
    return next((x for x in all_exports(project) if x.name == name), None) or changes_since(name)


def export_or_404(project: Project, file_name: str) -> tuple[Export, str]:
    name, _, format = file_name.rpartition(".")
    export = export_named(project, name)
    if export is None or format not in export.formats:
        raise Http404("The project has no such file.")
    return export, format
