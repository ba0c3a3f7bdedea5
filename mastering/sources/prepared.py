"""Cleans a project's records, once for each version of its schema."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import msgspec

from mastering.engine.backends.dataset import Dataset, dataset_of, in_memory, runs_of_rows
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Backend, Value
from mastering.engine.core.arrays import Ints
from mastering.engine.core.encoding import Decoding
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.incremental.cleaning import refresh_cleaning
from mastering.engine.incremental.delta import Delta
from mastering.engine.incremental.stored import Stored
from mastering.engine.preparing.formats import DateDoubt
from mastering.engine.preparing.stage import cleaning_notes, prepare_records
from mastering.engine.reading.stage import records_of
from mastering.projects.services.engine import backend_of
from mastering.sources.files import RecordFiles
from mastering.sources.models import PreparedRun, SchemaVersion
from mastering.sources.services.rows import Patch
from mastering.sources.store import load_tables, tables_in_pieces


def prepared_run(version: SchemaVersion, progress: Progress) -> PreparedRun:
    """Gives a job the run of these records and settings, and makes it if there is none."""
    run = PreparedRun.current(version.project)
    if run and run.schema_version.fingerprint == version.fingerprint and run.is_cleaned_as_now:
        return run
    return new_prepared_run(version, progress)


def new_prepared_run(version: SchemaVersion, progress: Progress) -> PreparedRun:
    progress("Loading records", 0)
    with backend_of(version.project) as backend:
        originals = records_of(
            backend, version.schema, backend.distribute(_tables(version, backend))
        )
        prepared = prepare_records(originals, part_of(progress, 0.3, 0.8))
        progress("Storing prepared values", 0.8)
        doubts, ignored = cleaning_notes(prepared)
        run = _new_run(version, len(originals), ignored, doubts)
        run.records.write(originals.partitions.zip(prepared.partitions).stream())
    return run


def _tables(version: SchemaVersion, backend: Backend) -> Iterable[dict[str, SourceTable]]:
    if backend is IN_MEMORY:
        return [load_tables(version)]
    return tables_in_pieces(version, backend.partition_bytes)


def row_pieces(files: RecordFiles, backend: Backend) -> Iterable[Ints | None]:
    """Gives the rows of each partition, or None for all. They are the same each time."""
    return pieces_of(files.size, backend.partitions_for(files.text_bytes))


def pieces_of(size: int, count: int) -> Iterable[Ints | None]:
    return [None] if count == 1 else runs_of_rows(size, count)


def stored_records(files: RecordFiles, backend: Backend) -> Dataset[Records]:
    """Gives the cleaned records. They may point into their file, so do not keep them long."""
    if backend is IN_MEMORY and not files.is_patched:
        coded = files.cleaned(briefly=True)
        return in_memory(replace(coded, values=Decoding(coded.values)))
    return dataset_of(backend, backend.distribute(map(files.cleaned, row_pieces(files, backend))))


def stored_beside(
    files: RecordFiles, records: Dataset[Records], read: Callable[[Ints | None], Value]
) -> Dataset[Value]:
    """Reads more for each partition of `stored_records`: in memory, only once it is used."""
    backend = records.backend
    pieces = row_pieces(files, backend)
    if backend is IN_MEMORY:
        return records.beside(backend.distribute(pieces).map(read))
    return records.beside(backend.distribute(map(read, pieces)))


def patch_prepared_run(
    earlier: PreparedRun, version: SchemaVersion, source: str, patch: Patch, progress: Progress
) -> Delta | None:
    """Makes the run of a version that differs only by the patch, unless all must be cleaned."""
    progress("Cleaning the changed values", 0)
    before = replace(earlier.records.prepared(briefly=True), date_doubts=earlier.date_doubts)
    stored = Stored(before, earlier.records.original_values)
    found = refresh_cleaning(stored, source, patch.leaving.ids, patch.arriving)
    if found is None:
        return None
    progress("Storing prepared values", 0.8)
    prepared = found.prepared
    counts = len(prepared.records), len(prepared.ignored)
    files = _new_run(version, *counts, prepared.date_doubts).records
    files.write_after(earlier.records, found.delta.origin_of, found.originals, prepared)
    return found.delta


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
