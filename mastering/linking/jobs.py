"""Reads the list, and matches a file to it."""

from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.core.errors import InputError
from mastering.engine.core.names import names_like
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import SourceTable
from mastering.engine.linking.columns import list_schema, pair_columns
from mastering.engine.linking.links import Links, Status
from mastering.engine.linking.list_ids import with_lasting_ids
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.linking.stage import DEFAULT_PRECISION, link
from mastering.engine.pairing.attributes import Placing, choices
from mastering.engine.reading.files import source_name
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_rows
from mastering.jobs.models import Job, Kind
from mastering.jobs.runner import runs
from mastering.linking.models import ErasedListRow, LinkRun, MasterList
from mastering.linking.queries import NO_LIST, answers_mark, answers_of
from mastering.projects.models import Project

_QUESTIONS_KEPT = 200
_SURE, _HOPELESS = 0.98, 0.05


@runs(Kind.LIST_IMPORT)
def import_list(job: Job, progress: Progress) -> dict[str, Any]:
    findings = Findings(msgspec.convert(job.arguments["options"], ReadOptions))
    table = with_lasting_ids(read_rows(job.upload, findings, part_of(progress, 0, 0.3)), findings)
    table = _without_erased(job.project, table, findings)
    schema = list_schema(table.values)
    reference = ReferenceList.of(table, schema, progress=part_of(progress, 0.3, 1))
    listed = MasterList.objects.create(
        project=job.project,
        name=source_name(job.arguments["name"]),
        id_column=findings.options.id_column,
        row_count=len(reference),
        notes=findings.notes,
    )
    listed.create_folder()
    reference.save(listed.folder)
    return {"rows": listed.row_count, "id_column": listed.id_column, "notes": listed.notes}


def _without_erased(project: Project, table: SourceTable, findings: Findings) -> SourceTable:
    erased = {*ErasedListRow.objects.filter(project=project).values_list("digest", flat=True)}
    if not erased:
        return table
    kept = [x not in erased for x in ErasedListRow.digests(project, table.ids.to_pylist())]
    if not any(kept):
        raise InputError("Every row of that list has been erased from this project.")
    if not all(kept):
        findings.notes.append(f"Rows that were erased, and are kept out: {kept.count(False):,}.")
    return SourceTable(table.ids.filter(kept), table.values.filter(kept))


@runs(Kind.LINK)
def link_file(job: Job, progress: Progress) -> dict[str, Any]:
    """Matches a new file, or else the last one again, with all the answers so far."""
    listed = MasterList.current(job.project)
    if listed is None:
        raise InputError(NO_LIST)
    run, rows = _next_run(job, listed, part_of(progress, 0, 0.1))
    paired = _paired(run, rows, listed.reference, job.arguments.get("said") or {})
    run.columns = [{"name": name, **paired.of(name)._asdict()} for name in rows.column_names]
    if len(paired.unused) < rows.num_columns:
        answers = [each.answer for each in answers_of(job.project)]
        watched = part_of(progress, 0.1, 1)
        _store(run, rows, link(paired, listed.reference, answers, run.precision, None, watched))
    run.save()
    return {"rows": len(rows), "counts": run.counts, "columns": run.columns, "notes": run.notes}


def _next_run(job: Job, listed: MasterList, progress: Progress) -> tuple[LinkRun, pa.Table]:
    last = LinkRun.objects.filter(project=job.project).order_by("pk").last()
    # The mark is read before the answers, so it never claims one that the run lacks.
    run = LinkRun(project=job.project, master_list=listed, answers_mark=answers_mark(job.project))
    run.precision = job.arguments.get("precision") or (last and last.precision) or DEFAULT_PRECISION
    run.said = last.said if last else {}
    if "options" in job.arguments:
        findings = Findings(msgspec.convert(job.arguments["options"], ReadOptions))
        rows = read_rows(job.upload, findings, progress).values
        run.file_name, run.notes = job.arguments["name"], findings.notes
    elif last and last.folder.exists():  # an erasure deletes it
        rows, run.file_name, run.notes = pq.read_table(last.rows_file), last.file_name, last.notes
    else:
        raise InputError("There is no file to match. Upload one.")
    run.save()
    run.create_folder()
    pq.write_table(rows, run.rows_file)
    return run, rows


def _paired(
    run: LinkRun, rows: pa.Table, reference: ReferenceList, newly_said: dict[str, str | None]
) -> Placing:
    """Pairs the columns. What was said earlier holds where both files still have them."""
    offered = {*choices(reference.schema), None}
    earlier = {
        found[0]: attribute
        for name, attribute in run.said.items()
        if attribute in offered and (found := names_like(name, rows.column_names))
    }
    run.said = run.said | newly_said
    return pair_columns(rows, reference.columns, reference.schema, earlier | newly_said)


def _store(run: LinkRun, rows: pa.Table, links: Links) -> None:
    run.counts = {str(status): count for status, count in links.counts().items()}
    run.model_spec = msgspec.json.decode(msgspec.json.encode(links.model))
    run.lost_answers = len(links.lost_answers)
    pq.write_table(links.table(rows), run.links_file)
    doubtful = [
        each
        for each in links.questions(_QUESTIONS_KEPT)
        if _HOPELESS < each.candidates[0].score < _SURE
        or links.status_of(each.row) is Status.REVIEW
    ]
    run.questions_file.write_bytes(msgspec.json.encode(doubtful))
