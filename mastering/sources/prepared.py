"""Cleans a project's records, once for each version of its schema."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from mastering.engine.core.arrays import Ints
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.preparing.habits import DateDoubt
from mastering.engine.preparing.prepare import prepare
from mastering.engine.refreshing.carried import Carried
from mastering.engine.refreshing.cleaning import clean_again
from mastering.engine.refreshing.stored import Stored
from mastering.engine.spread.parts import Workers, runs_of_rows
from mastering.engine.spread.preparing import Cleaned, counted, prepare_parts
from mastering.engine.spread.sources import originals_of
from mastering.engine.spread.spread_records import Some, SpreadRecords, part_bytes, parts_for
from mastering.projects.services.engine import workers_of
from mastering.sources.files import RecordFiles
from mastering.sources.models import PreparedRun, SchemaVersion
from mastering.sources.services.rows import Patch
from mastering.sources.store import load_originals, tables_in_pieces


def prepared_run(version: SchemaVersion, progress: Progress) -> PreparedRun:
    """For a job: the run of these records and settings, made now if there is none."""
    run = PreparedRun.current(version.project)
    if run and run.schema_version.fingerprint == version.fingerprint and run.is_cleaned_as_now:
        return run
    return new_prepared_run(version, progress)


def new_prepared_run(version: SchemaVersion, progress: Progress) -> PreparedRun:
    progress("Loading records", 0)
    if version.project.spark_master:
        with workers_of(version.project) as workers:
            return _prepared_in_parts(version, workers, progress)
    originals = load_originals(version)
    prepared = prepare(originals, part_of(progress, 0.3, 0.8))
    progress("Storing prepared values", 0.8)
    run = _new_run(version, len(originals), len(prepared.ignored), prepared.date_doubts)
    run.records.write([(originals, prepared)])
    return run


def _prepared_in_parts(version: SchemaVersion, workers: Workers, progress: Progress) -> PreparedRun:
    tables = workers.spread(tables_in_pieces(version, part_bytes(workers)))
    originals = originals_of(workers, version.schema, tables)
    progress("Cleaning values", 0.3)
    prepared, habits = prepare_parts(originals)
    progress("Storing prepared values", 0.8)
    run = _new_run(version, len(originals), prepared.total(lambda x: len(x.ignored)), habits.doubts)
    run.records.write(originals.parts.map(lambda some: some.records).beside(prepared).stream())
    return run


def row_pieces(files: RecordFiles, workers: Workers) -> Iterator[Ints]:
    """The rows of each part. They are the same each time."""
    return runs_of_rows(files.size, parts_for(workers, files.text_bytes))


def spread_cleaned(files: RecordFiles, workers: Workers) -> Cleaned:
    pieces = (Some(rows, files.cleaned(rows)) for rows in row_pieces(files, workers))
    return counted(SpreadRecords.of(workers, workers.spread(pieces)))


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
    prepared = found.prepared
    counts = len(prepared.records), len(prepared.ignored)
    files = _new_run(version, *counts, prepared.date_doubts).records
    files.write_after(earlier.records, found.carried.origin_of, found.originals, prepared)
    return found.carried


def _new_run(
    version: SchemaVersion, records: int, ignored: int, doubts: Sequence[DateDoubt]
) -> PreparedRun:
    run = PreparedRun.objects.create(
        project=version.project,
        schema_version=version,
        record_count=records,
        ignored_count=ignored,
        doubts=msgspec.to_builtins(doubts),
    )
    run.create_folder()
    return run
