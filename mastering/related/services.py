"""Attaches, replaces and removes related tables, and chooses their totals."""

from collections.abc import Callable, Sequence

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from django.db import transaction
from msgspec.structs import replace

from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.core.arrays import Mask
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import check_on_one_line, names_like
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import SourceTable
from mastering.engine.reading.files import source_name
from mastering.engine.reading.findings import counted
from mastering.engine.reading.limits import MAX_ID_CHARACTERS, check_file_size
from mastering.engine.reading.options import ReadOptions
from mastering.engine.related_tables.rows import RelatedRows, read_related
from mastering.engine.related_tables.spec import RelatedSpec, check_totals, with_totals
from mastering.entities.queries import current_outputs
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import AuditEntry, Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.related.inputs import NewRelatedTable
from mastering.sources.models import MAX_NAME_CHARACTERS, RelatedTable, Source
from mastering.sources.queries import current_schema, required_version, sources_of
from mastering.sources.queries.related import related_specs, related_tables, unknown_rows
from mastering.sources.services.related import note_new_rows
from mastering.sources.store import load_table, save_rows


@transaction.atomic
def start_attaching(manager: Member, new: NewRelatedTable) -> Job:
    manager.require(Role.MANAGER)
    manager.project.lock()
    required_version(manager.project)
    check_file_size(new.file.size or 0)
    check_on_one_line(new.name)
    return start_job(
        manager,
        Kind.RELATED_IMPORT,
        new.file,
        name=new.name or source_name(new.file.name or "")[:MAX_NAME_CHARACTERS],
        source=new.source,
        column=new.column,
        options=msgspec.to_builtins(new.options),
    )


def attach_table(
    job: Job, are_erased: Callable[[Source, SourceTable], Mask], progress: Progress
) -> dict[str, object]:
    """Reads and attaches a table, as a job.

    The rows of records that were erased do not come back with a new file.
    """
    project, name = job.project, job.arguments["name"]
    progress("Reading the file", 0)
    options = msgspec.convert(job.arguments["options"], ReadOptions)
    reading = read_related(IN_MEMORY, job.upload, options).reading
    values, table = reading.table.values, related_tables(project).filter(name=name).first()
    given = RelatedSpec(name, job.arguments["source"], job.arguments["column"])
    spec = _settled(project, _like(table.spec, given, values) if table else given, values)

    source = sources_of(project).get(name=spec.source)
    ids = values[spec.column].combine_chunks().fill_null("")
    rows = SourceTable(pc.utf8_slice_codeunits(ids, 0, MAX_ID_CHARACTERS + 1), values)
    is_kept = ~are_erased(source, rows)
    rows = SourceTable(rows.ids.filter(is_kept), values.filter(is_kept))

    table = table or RelatedTable(project=project, name=name)
    table.source, table.column, table.columns = source, spec.column, values.column_names
    table.read_with, table.row_count = job.arguments["options"], len(rows)
    _set_totals(table, spec, rows.values)
    table.rows.all().delete()
    save_rows(table, rows, part_of(progress, 0.3, 1))
    project.lock()
    note_new_rows(table)
    _check_rules(project, table.name)
    unknown = unknown_rows(table).count()
    if unknown and unknown == len(rows):
        raise spec.nothing_attached()
    AuditEntry.objects.create(
        project=project,
        user=job.started_by,
        action="related table changed",
        details={"table": table.pk},
    )
    kept_out = int((~is_kept).sum())
    notes = [
        *reading.notes,
        *[f"Kept out {counted(kept_out, 'row')} of erased records."] * bool(kept_out),
    ]
    return {"table": name, "rows": len(rows), "unknown_ids": unknown, "notes": notes + table.notes}


@transaction.atomic
def choose_totals(
    manager: Member, table: RelatedTable, sums: Sequence[str] | None, latest: Sequence[str] | None
) -> RelatedTable:
    """Refuses to take away a total that a rule names."""
    changed = take_totals(manager, table, sums, latest)
    _check_rules(manager.project, table.name)
    return changed


def take_totals(
    manager: Member, table: RelatedTable, sums: Sequence[str] | None, latest: Sequence[str] | None
) -> RelatedTable:
    """Runs in the transaction of a caller, who checks the rules. None has the columns suggested."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    table.refresh_from_db()
    values, chosen = load_table(table).values, [x and (*x,) for x in (sums, latest)]
    spec = replace(table.spec, sums=chosen[0], latest=chosen[1])
    _set_totals(table, _settled(manager.project, spec, values), values)
    audit(manager, "related table changed", table=table.pk)
    return table


@transaction.atomic
def remove_table(manager: Member, table: RelatedTable) -> None:
    manager.require(Role.MANAGER)
    manager.project.lock()
    audit(manager, "related table removed", table=table.pk)
    table.delete()
    _check_rules(manager.project, table.name)


def _like(earlier: RelatedSpec, given: RelatedSpec, values: pa.Table) -> RelatedSpec:
    """Keeps what was chosen for a replaced table, as far as the new file has the columns."""

    def still_there(names: Sequence[str]) -> bool:
        return all(names_like(name, values.column_names) for name in names)

    source = given.source or earlier.source
    keeps_column = source == earlier.source and still_there([earlier.column])
    sums, latest = (x if still_there(x or ()) else None for x in (earlier.sums, earlier.latest))
    column = given.column or earlier.column * keeps_column
    return RelatedSpec(given.name, source, column, sums, latest)


def _settled(project: Project, spec: RelatedSpec, values: pa.Table) -> RelatedSpec:
    return spec.settled(values, {x.name: x.options.id_column for x in sources_of(project)})


def _set_totals(table: RelatedTable, spec: RelatedSpec, values: pa.Table) -> None:
    schema = current_schema(table.project)
    rows = RelatedRows.of(spec, IN_MEMORY.distribute([values]), schema)
    table.sums, table.latest = [*(spec.sums or ())], [*(spec.latest or ())]
    table.formats, table.notes = msgspec.to_builtins(rows.formats), rows.notes()
    table.save()


def _check_rules(project: Project, name: str) -> None:
    """Fails the transaction if a rule names a total that has just gone."""
    schema = current_schema(project)
    outputs = current_outputs(project)
    specs = related_specs(project)
    check_totals(schema, specs)
    try:
        for rules in (outputs.survivorship, outputs.merge_list):
            rules.check(with_totals(schema, specs))
    except InputError as fault:
        raise InputError(
            f"A rule needs a total of {quoted(name)} that would be gone. "
            f"Change that rule first. {fault}"
        ) from fault
