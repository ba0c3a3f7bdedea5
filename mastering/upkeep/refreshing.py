"""Runs a refresh: it reads the file, sees what differs, halts if that looks wrong, and applies."""

from typing import Any

import msgspec
import pyarrow as pa

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.preparing.profile import profile_column
from mastering.engine.reading.sources import Reading
from mastering.jobs.models import Job
from mastering.sources.models import SetAsideRow, Source
from mastering.sources.queries import required_version, sources_of
from mastering.sources.services.rows import patch_source
from mastering.sources.store import rearrange_rows
from mastering.upkeep.halts import halt_if_held_up, halt_if_in_doubt
from mastering.upkeep.incoming import ArrivingFile, Change
from mastering.upkeep.models import Mode, Refresh
from mastering.upkeep.rechecks import flag_decisions
from mastering.upkeep.reworking import rework
from mastering.upkeep.tombstones import without_erased


def apply_refresh(job: Job, refresh: Refresh, progress: Progress) -> dict[str, Any]:
    halt_if_held_up(refresh)
    source, base = refresh.source, required_version(job.project)
    answers = job.arguments.get("columns", {})
    file = ArrivingFile(refresh.path, source, base.schema, answers, part_of(progress, 0, 0.1))
    progress("Comparing with the source", 0.1)
    change = Change(file, Mode(refresh.mode))
    halt_if_in_doubt(refresh, change, job.arguments.get("confirms", ""))
    summary, patch, schema = _summary(change), change.patch, change.schema
    total = sum(sources_of(job.project).values_list("record_count", flat=True))
    if total + summary["added"] == summary["removed"]:
        raise InputError("That would leave the project with no records at all.")
    has_new_columns = change.columns != source.columns
    if has_new_columns:
        _change_columns(source, change.columns)
    _remember_header(refresh, file)
    _store_set_aside(source, file.reading, change.mode)
    if not (len(patch.leaving) or len(patch.arriving) or has_new_columns):
        return summary
    whole = change.new.values if change.mode is Mode.REPLACE else None
    patch_source(source, patch, whole, part_of(progress, 0.15, 0.25))
    summary |= rework(job, {source: patch}, base, schema, part_of(progress, 0.25, 0.95))
    # Last, for what people have decided meanwhile, on the old values.
    return summary | {"flagged": flag_decisions(source, patch, schema)}


def _summary(change: Change) -> dict[str, Any]:
    file, (added, changed, missing) = change.file, change.differences
    notes = file.reading.notes + [
        f"{quoted(theirs)} was read as {quoted(ours)}."
        for theirs, ours in (file.known | file.renamed).items()
        if theirs in file.renamed or theirs in change.source.other_names
    ]
    if change.mode is Mode.UPSERT and not file.id_column:
        notes.append(
            "The source has no id column, so an upsert only adds rows: a changed row is a new "
            "record, beside its old one. To update records, replace the source."
        )
    return {
        "source": change.source.name,
        "added": len(added),
        "changed": len(changed),
        "removed": len(missing),
        "kept_out": change.erased_count,
        "set_aside": len(file.reading.set_aside),
        "left_as_they_were": len(change.kept),
        "notes": notes,
    }


def _change_columns(source: Source, columns: list[str]) -> None:
    rearrange_rows(source, columns)
    blank = msgspec.to_builtins(profile_column(pa.chunked_array([], pa.string())))
    known = dict(zip(source.columns, source.profiles, strict=True))
    source.profiles = [known.get(name, dict(blank)) for name in columns]
    staying = [x for x in source.header if x in columns or x not in source.columns]
    source.columns, source.header = columns, [*dict.fromkeys([*staying, *columns])]


def _remember_header(refresh: Refresh, file: ArrivingFile) -> None:
    """Stores the names that a manager has confirmed, so that they are not asked again."""
    source, names = refresh.source, refresh.source.other_names | file.renamed
    ours = {file.id_column, *source.columns}
    source.other_names = {x: name for x, name in names.items() if name in ours and x not in ours}
    source.save()
    if refresh.mode == Mode.UPSERT:
        refresh.lacking = file.lacking
        refresh.save(update_fields=["lacking"])


def _store_set_aside(source: Source, reading: Reading, mode: Mode) -> None:
    """Stores the rows under the source's header. An upsert removes none of the earlier ones."""
    if mode is Mode.REPLACE:
        source.set_aside.all().delete()
    earlier = {tuple(cells) for cells in source.set_aside.values_list("cells", flat=True)}
    rows = []
    for line, reason, cells in without_erased(source, reading.set_aside):
        if reading.header != source.header and len(cells) > 1:
            named = dict(zip(reading.header, cells, strict=False))
            cells = [
                *(named.pop(x, "") for x in source.header),
                *named.values(),
                *cells[len(reading.header) :],
            ]
        if tuple(cells) not in earlier:
            rows.append(SetAsideRow(source=source, line=line, reason=reason, cells=cells))
    SetAsideRow.objects.bulk_create(rows, batch_size=5_000)
