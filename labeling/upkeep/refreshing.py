"""A refresh's work: read the file, see what differs, halt if that looks wrong, and apply it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import pyarrow as pa

from labeling.upkeep.models import HALTED, Mode, Refresh
from labeling.upkeep.rechecks import flag_decisions
from labeling.upkeep.reworking import rework
from labeling.upkeep.tombstones import are_erased, without_erased
from mastering.engine.core.errors import EmptyFileError, InputError, quoted
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import SourceTable
from mastering.engine.preparing.mapping import with_columns
from mastering.engine.preparing.profile import profile_column
from mastering.engine.reading.differences import Differences, differences, ids_by_content, rows_with
from mastering.engine.reading.findings import Format
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import Reading, read_source
from mastering.jobs.models import Job
from mastering.sources.models import SetAsideRow, Source
from mastering.sources.queries import required_version, sources_of
from mastering.sources.services.rows import Patch, patch_source
from mastering.sources.store import load_table, rearrange_rows

MOST_VANISHING = 0.1


def apply_refresh(job: Job, refresh: Refresh, progress: Progress) -> dict[str, Any]:
    source, base = refresh.source, required_version(job.project)
    incoming = _Incoming(source, Mode(refresh.mode), _read(refresh, part_of(progress, 0, 0.1)))
    progress("Comparing with the source", 0.1)
    if not job.arguments.get("confirmed") and (reason := incoming.why_halt):
        raise InputError(f"{HALTED} {reason} If that is right, a manager can confirm it.")
    found, patch, schema = incoming.differences, incoming.patch, base.schema
    summary = {
        "source": source.name,
        "added": len(found.added),
        "changed": len(found.changed),
        "removed": len(found.missing),
        "kept_out": incoming.erased_count,
        "set_aside": len(incoming.reading.set_aside),
    }
    total = sum(sources_of(job.project).values_list("record_count", flat=True))
    if total + len(found.added) == len(found.missing):
        raise InputError("That would leave the project with no records at all.")
    has_new_columns = incoming.columns != source.columns
    if has_new_columns:
        schema = with_columns(schema, source.name, incoming.new.values)
        _change_columns(source, incoming)
    source.set_aside.all().delete()
    aside = without_erased(source, incoming.reading.set_aside)
    SetAsideRow.objects.bulk_create(SetAsideRow(source=source, **row._asdict()) for row in aside)
    if not (len(patch.leaving) or len(patch.arriving) or has_new_columns):
        return summary
    whole = incoming.new.values if incoming.mode is Mode.REPLACE else None
    patch_source(source, patch, whole, part_of(progress, 0.15, 0.25))
    summary["flagged"] = flag_decisions(source, patch, schema)
    return summary | rework(job, {source: patch}, base, schema, part_of(progress, 0.25, 0.95))


def _read(refresh: Refresh, progress: Progress) -> Reading:
    source = refresh.source
    options = msgspec.convert(source.chosen_options, ReadOptions)
    try:
        return read_source(refresh.path, options, progress)
    except EmptyFileError:
        nothing = pa.array([], pa.string())
        table = SourceTable(nothing, pa.table(dict.fromkeys(source.columns, nothing)))
        return Reading(table, [], options, Format.CSV, [], source.header)


def _change_columns(source: Source, incoming: "_Incoming") -> None:
    rearrange_rows(source, incoming.columns)
    blank = msgspec.to_builtins(profile_column(pa.chunked_array([], pa.string())))
    known = dict(zip(source.columns, source.profiles, strict=True))
    source.profiles = [known.get(name, dict(blank)) for name in incoming.columns]
    source.columns, source.header = incoming.columns, incoming.reading.header


@dataclass(frozen=True)
class _Incoming:
    source: Source
    mode: Mode
    reading: Reading

    @cached_property
    def _given(self) -> SourceTable:
        """Under the source's own spelling of each column."""
        table, ours = self.reading.table, {name.casefold(): name for name in self.source.columns}
        names = [
            name if name in self.source.columns else ours.get(name.casefold(), name)
            for name in table.values.column_names
        ]
        return replace(table, values=table.values.rename_columns(names))

    @cached_property
    def columns(self) -> list[str]:
        given = self._given.values.column_names
        staying = [x for x in self.source.columns if x in given or self.mode is Mode.UPSERT]
        return [*dict.fromkeys([*staying, *given])]

    def _conformed(self, table: SourceTable) -> SourceTable:
        has, blank = table.values.column_names, pa.nulls(len(table), pa.string())
        columns = {name: table.values[name] if name in has else blank for name in self.columns}
        return replace(table, values=pa.table(columns))

    @cached_property
    def old(self) -> SourceTable:
        """An upsert by id needs only the records that it names."""
        is_partial = self.mode is Mode.UPSERT and self.source.options.id_column
        keys = self._given.ids.to_pylist() if is_partial else None
        return self._conformed(load_table(self.source, keys))

    @cached_property
    def _with_ids(self) -> SourceTable:
        table, last = self._conformed(self._given), self.source.last_number
        if self.source.options.id_column:
            return table
        ids = ids_by_content(self.old, table.values, last, find_edits=self.mode is Mode.REPLACE)
        return replace(table, ids=ids)

    @cached_property
    def new(self) -> SourceTable:
        table = self._with_ids
        added, changed, _ = differences(self.old, table)
        suspects = rows_with(table, pa.concat_arrays([added, changed]))
        return rows_with(table, suspects.ids.filter(are_erased(self.source, suspects)), invert=True)

    @property
    def erased_count(self) -> int:
        return len(self._with_ids) - len(self.new)

    @cached_property
    def differences(self) -> Differences:
        found = differences(self.old, self.new)
        return found if self.mode is Mode.REPLACE else found._replace(missing=found.missing[:0])

    @cached_property
    def patch(self) -> Patch:
        added, changed, missing = self.differences
        return Patch(
            rows_with(self.old, pa.concat_arrays([changed, missing])),
            rows_with(self.new, pa.concat_arrays([changed, added])),
        )

    @property
    def why_halt(self) -> str:
        given, ours = self._given.values.column_names, self.source.columns
        if not len(self._given):
            return "The file is empty."
        if set(given) != set(ours):
            lists = {"Gone": set(ours) - set(given), "New": set(given) - set(ours)}
            named = (f"{x}: {', '.join(map(quoted, sorted(lists[x])))}." for x in lists if lists[x])
            return f"The header has changed. {' '.join(named)}"
        vanishing, records = len(self.differences.missing), self.source.record_count
        if vanishing > MOST_VANISHING * records:
            return (
                f"{vanishing:,} of the source's {records:,} records ({vanishing / records:.0%}) "
                f"would vanish, which is more than {MOST_VANISHING:.0%}."
            )
        return ""
