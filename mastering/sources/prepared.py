"""Cleans a project's records, once for each version of its schema."""

import msgspec

from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import Records
from mastering.engine.preparing.prepare import prepare
from mastering.sources.models import PreparedRun, SchemaVersion
from mastering.sources.store import load_originals


def prepared_run(
    version: SchemaVersion, progress: Progress, originals: Records | None = None
) -> PreparedRun:
    """For a job: the run of this version, made now if there is none."""
    run = PreparedRun.current(version.project)
    if run and run.schema_version == version:
        return run
    progress("Loading records", 0)
    originals = originals or load_originals(version)
    prepared = prepare(originals, part_of(progress, 0.3, 0.8))
    progress("Storing prepared values", 0.8)
    run = PreparedRun.objects.create(
        project=version.project,
        schema_version=version,
        record_count=len(originals),
        ignored_count=len(prepared.ignored),
        doubts=msgspec.to_builtins(prepared.date_doubts),
    )
    run.create_folder()
    run.records.write(originals, prepared)
    return run
