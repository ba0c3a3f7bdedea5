"""Matching a whole file on arrival. The result stays until the project's next such file."""

import shutil
from pathlib import Path
from typing import Any

from django.core.files import File
from django.http import Http404

from mastering.engine.core.progress import Progress, part_of
from mastering.engine.reading.limits import check_file_size
from mastering.engine.reading.sources import read_source
from mastering.engine.results import beside
from mastering.engine.writing import Rows, write_parquet
from mastering.entities.queries.arrivals import match_table
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.downloads import Export, parquet_rows
from mastering.projects.models import Member, Project, Role


def results_folder(project: Project) -> Path:
    return project.folder / "arrivals"


def start_matching(verifier: Member, file: "File[bytes]") -> Job:
    verifier.require(Role.VERIFIER)
    check_file_size(file.size)
    return start_job(verifier, Kind.MATCH_FILE, file)


def match_file(job: Job, progress: Progress) -> dict[str, Any]:
    values = read_source(job.upload, progress=part_of(progress, 0, 0.2)).table.values
    progress("Matching", 0.2)
    found = match_table(job.project, values)
    folder = results_folder(job.project)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with (folder / f"{job.pk}.parquet").open("wb") as file:
        table = beside(dict(zip(values.column_names, values.columns, strict=True)), found)
        write_parquet(Rows.of_table(table), file)
    return {"rows": len(values), "matched": len(values) - found["entity_id"].null_count}


def matched_export(job_id: int) -> Export:
    def path(project: Project) -> Path:
        if (found := results_folder(project) / f"{job_id}.parquet").exists():
            return found
        raise Http404("Only the result of the latest file is kept.")

    return Export("matched", "The file, with its matches.", lambda x: parquet_rows(path(x)), path)
