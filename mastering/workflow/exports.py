"""Lists all that a project has to download."""

import shutil
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
from django.http import Http404

from labeling.clusters.exports import DECISIONS_EXPORT, REVIEW_EXPORT
from labeling.pairs.exports import LABELS_EXPORT, TRAINING_EXPORT
from mastering.blocking.models import PairRun
from mastering.blocking.queries import current_blocking, why_pairs_are_stale
from mastering.engine.core.errors import InputError
from mastering.engine.core.writing import Rows, write_parquet
from mastering.engine.reading.options import ReadOptions
from mastering.engine.settings.file import Settings, write_settings
from mastering.entities.exports import (
    CHANGES_EXPORTS,
    GOLDEN_LIST_EXPORTS,
    MODEL_EXPORT,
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
from mastering.projects.downloads import Export, parquet_rows
from mastering.projects.fingerprints import digest
from mastering.projects.models import Project
from mastering.projects.runs import Run
from mastering.projects.services.engine import backend_of
from mastering.sources.derived import derived
from mastering.sources.exports import IGNORED_EXPORT, PREPARED_EXPORT, unknown_ids_export
from mastering.sources.queries import current_schema, required_version, sources_of
from mastering.sources.queries.related import related_specs, related_tables
from mastering.sources.queries.sizes import needs_a_job
from mastering.workflow.deliverables import REPORT_EXPORT, WORKBOOK_EXPORT
from mastering.workflow.result_tables import PUBLISHED_RUN_EXPORTS, RUN_EXPORTS, source_export

_RESULTS, _LOADING_BACK = "The results, one table at a time", "Merging in your own system"
_REASONS, _PUBLISHED = "The reasons behind the results", "Published results"
_FILE = "content"


def settings_file_of(project: Project) -> bytes:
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
    settings_file_of,
    formats=("yaml",),
)


class Shelf(NamedTuple):
    """Holds some downloads that serve one purpose, each under a title in plain words."""

    heading: str
    about: str
    exports: dict[str, Export]


def shelves(project: Project) -> list[Shelf]:
    """Lists all the downloads but the workbook and the report, which stand in front of them."""
    related = related_tables(project)
    fixed = (*RUN_EXPORTS, *GOLDEN_LIST_EXPORTS, *MERGE_EXPORTS, *PUBLISHED_RUN_EXPORTS)
    named = {each.name: each for each in (*fixed, *CHANGES_EXPORTS)}
    matched = Shelf(
        "Your file, matched to the master list",
        "Each row of your file, beside the entry that it matched.",
        {"Your file with its matches": LINKS_EXPORT},
    )
    return [
        *([matched] if LinkRun.current(project) else []),
        Shelf(
            _RESULTS,
            "The clean list, your own files with an id on each row, and a mailing list.",
            {
                "Which records belong together": named["clusters"],
                "The clean list": named["golden"],
                **{f"{x.name}, with ids": source_export(x) for x in sources_of(project)},
                "The mailing list": named["mailing-list"],
                "Pairs that might match": REVIEW_EXPORT,
            },
        ),
        Shelf(
            _LOADING_BACK,
            "Which records to keep and which to drop, and the updates to load.",
            {
                "The merge list": named["merge-list"],
                "Updates to load back": named["load-back"],
                "Relatives who are not to be merged": named["suppressed"],
                **{f"{x.name}, with new ids": rekeyed_export(x) for x in related},
            },
        ),
        Shelf(
            _REASONS,
            "Why records were merged, and where each value of the clean list came from.",
            {
                "The reason for each match": named["evidence"],
                "Where each value came from": named["lineage"],
                "Values to check": named["warnings"],
                "Which columns tend to agree": named["match-patterns"],
                "Grades of each pair": GRADED_PAIRS_EXPORT,
            },
        ),
        Shelf(
            _PUBLISHED,
            "The results as they were last published, for other systems to rely on.",
            {
                "Which records belong together, as published": named["published/clusters"],
                "The clean list, as published": named["published/golden"],
                "Where each value came from, as published": named["published/lineage"],
                "The merge list, as published": PUBLISHED_MERGE_LIST,
                "Entity ids that changed": named["published/changes"],
                "Household or company ids that changed": named["published/group-changes"],
            },
        ),
        Shelf(
            "Your work, to use again",
            "The settings, the trained model, and what people have decided.",
            {
                "The settings": SETTINGS_EXPORT,
                "The trained model": MODEL_EXPORT,
                "Verified answers": LABELS_EXPORT,
                "Verified answers, for dedupe": TRAINING_EXPORT,
                "All decisions": DECISIONS_EXPORT,
                "Known relatives": RELATIONSHIPS_EXPORT,
                "The graded rules": GRADED_RULES_EXPORT,
            },
        ),
        Shelf(
            "The steps on the way",
            "The cleaned values and the compared pairs, for looking into a result.",
            {
                "Compared pairs": PAIRS_EXPORT,
                "Cleaned values": PREPARED_EXPORT,
                "Values that were ignored": IGNORED_EXPORT,
                **{f"{x.name}: rows with no record": unknown_ids_export(x) for x in related},
            },
        ),
    ]


def all_exports(project: Project) -> list[Export]:
    shelved = (export for shelf in shelves(project) for export in shelf.exports.values())
    return [*shelved, WORKBOOK_EXPORT, REPORT_EXPORT]


def stale_exports(project: Project) -> dict[str, str]:
    """Names the stale exports, each with the reason of the stage that makes it."""
    freshness = Freshness.of(project)
    listed = {shelf.heading: [*shelf.exports.values()] for shelf in shelves(project)}
    latest = [*listed[_RESULTS], *listed[_LOADING_BACK], *listed[_REASONS]]
    stages = (
        (
            [*latest, WORKBOOK_EXPORT, REPORT_EXPORT, MODEL_EXPORT],
            freshness and freshness.why_stale,
        ),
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
    return replace(export, read=partial(_read, export)), format


def _read(export: Export, project: Project) -> Rows | bytes | IO[bytes]:
    """Reads an export for a request. If it goes through many records, a job makes its file."""
    if export.check:
        export.check(project)
    run = export.run(project) if export.run else None
    if run is None or not needs_a_job(run.record_count):  # type: ignore[attr-defined]
        return export.read(project)
    path = _download(run, export.name, digest(export.state and export.state(project))) / _FILE
    return parquet_rows(path) if export.is_table else path.open("rb")


def _state(run: Run) -> object:
    """Gives what any download may rest on: the sources, their settings and the results."""
    freshness = Freshness.of(run.project)
    return required_version(run.project).pk, freshness and [
        freshness.run.pk,
        str(freshness.results),
    ]


@derived("Prepare the download", _state)
def _download(run: Run, folder: Path, name: str, state: str) -> None:
    export = export_named(run.project, name)
    if export is None or (reason := export.why_missing(run.project)):
        raise InputError(reason if export else "That source has been removed.")
    with backend_of(run.project), (folder / _FILE).open("wb") as file:
        content = export.read(run.project)
        if isinstance(content, Rows):
            write_parquet(content, file)
        else:
            with BytesIO(content) if isinstance(content, bytes) else content as made:
                shutil.copyfileobj(made, file)
