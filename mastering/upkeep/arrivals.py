"""Matches a whole file on arrival. It stays, with its result, until another has been matched."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import transaction
from django.http import Http404

from mastering.engine.core.errors import InputError
from mastering.engine.core.own_columns import giving_way
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.writing import Rows, write_parquet
from mastering.engine.reading.limits import check_file_size
from mastering.engine.reading.options import RaggedRows, ReadOptions
from mastering.engine.reading.sources import about_ragged, read_source
from mastering.engine.survivorship.entities import beside
from mastering.entities.queries.arrivals import match_table
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.downloads import Export, parquet_rows
from mastering.projects.models import Member, Project, Role


def results_folder(project: Project) -> Path:
    return project.folder / "arrivals"


def matched_upload(project: Project, job_id: int) -> Path:
    if (found := results_folder(project) / f"{job_id}.upload").exists():
        return found
    raise InputError("That file is no longer kept. Choose it again.")


def start_matching(
    verifier: Member, file: "File[bytes] | Path", columns: Mapping[str, str | None]
) -> Job:
    """Queues the matching of a file.

    `columns` has the attribute that some of the file's columns hold, or None.
    """
    verifier.require(Role.VERIFIER)
    if isinstance(file, File):
        check_file_size(file.size)
    return start_job(verifier, Kind.MATCH_FILE, file, columns=columns)


def match_file(job: Job, progress: Progress) -> dict[str, Any]:
    options = ReadOptions(ragged_rows=RaggedRows.SET_ASIDE)
    reading = read_source(job.upload, options, part_of(progress, 0, 0.2))
    if reading.set_aside:
        raise InputError(f"{about_ragged(reading.set_aside)} Correct the file.")
    values = reading.table.values
    progress("Matching", 0.2)
    found, placing = match_table(job.project, values, job.arguments.get("columns", {}))
    folder = results_folder(job.project)
    folder.mkdir(parents=True, exist_ok=True)
    result, upload = (folder / f"{job.pk}.{ending}" for ending in ("parquet", "upload"))
    with result.open("wb") as file:
        theirs = dict(zip(values.column_names, values.columns, strict=True))
        table = beside(giving_way(theirs, found), found)
        write_parquet(Rows.of_table(table), file)
    upload.unlink(missing_ok=True)
    upload.hardlink_to(job.upload)
    for earlier in {*folder.iterdir()} - {result, upload}:
        transaction.on_commit(partial(earlier.unlink, missing_ok=True), robust=True)
    return {
        "rows": len(values),
        "matched": len(values) - found["entity_id"].null_count,
        "columns": [{"name": x, **placing.of(x)._asdict()} for x in values.column_names],
        "unused_columns": placing.unused,
        "notes": reading.notes,
    }


def matched_export(job_id: int) -> Export:
    def path(project: Project) -> Path:
        if (found := results_folder(project) / f"{job_id}.parquet").exists():
            return found
        raise Http404("Only the result of the latest file is kept.")

    return Export("matched", "The file, with its matches.", lambda x: parquet_rows(path(x)), path)
