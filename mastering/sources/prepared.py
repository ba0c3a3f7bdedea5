"""Cleans a project's records, once for each version of its schema."""

from dataclasses import replace

import msgspec

from mastering.engine.core.progress import Progress, part_of
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.refreshing.carried import Carried
from mastering.engine.refreshing.cleaning import clean_again
from mastering.engine.refreshing.stored import Stored
from mastering.projects.services.engine import engine_of
from mastering.sources.models import PreparedRun, SchemaVersion
from mastering.sources.services.rows import Patch
from mastering.sources.store import load_originals


def prepared_run(version: SchemaVersion, progress: Progress) -> PreparedRun:
    """For a job: the run of this version, made now if there is none."""
    run = PreparedRun.current(version.project)
    if run and run.schema_version == version:
        return run
    progress("Loading records", 0)
    originals = load_originals(version)
    with engine_of(version.project) as engine:
        prepared = engine.prepare(originals, part_of(progress, 0.3, 0.8))
    progress("Storing prepared values", 0.8)
    run = _new_run(version, prepared)
    run.records.write(originals, prepared)
    return run


def patch_prepared_run(
    earlier: PreparedRun, version: SchemaVersion, source: str, patch: Patch, progress: Progress
) -> Carried | None:
    """Makes the run of a version that differs only by the patch, unless all must be cleaned."""
    progress("Cleaning the changed values", 0)
    before = replace(earlier.records.prepared(briefly=True), date_doubts=earlier.date_doubts)
    stored = Stored(before, earlier.records.original_values)
    found = clean_again(stored, source, patch.leaving.ids, patch.arriving)
    if found is None:
        return None
    progress("Storing prepared values", 0.8)
    files = _new_run(version, found.prepared).records
    files.write_after(earlier.records, found.carried.origin_of, found.originals, found.prepared)
    return found.carried


def _new_run(version: SchemaVersion, prepared: Prepared) -> PreparedRun:
    run = PreparedRun.objects.create(
        project=version.project,
        schema_version=version,
        record_count=len(prepared.records),
        ignored_count=len(prepared.ignored),
        doubts=msgspec.to_builtins(prepared.date_doubts),
    )
    run.create_folder()
    return run
