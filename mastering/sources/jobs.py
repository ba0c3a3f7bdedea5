from typing import Any

import msgspec

from mastering.engine.core.progress import Progress, part_of
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source
from mastering.engine.reading.unseen import read_with_found_ids
from mastering.jobs.models import Job, Kind
from mastering.jobs.runner import runs
from mastering.sources.connectors import connector_for
from mastering.sources.derived import make_for
from mastering.sources.prepared import prepared_run
from mastering.sources.queries import required_version
from mastering.sources.services.imports import add_source
from mastering.sources.services.uploads import create_upload


@runs(Kind.QUERY)
def run_query(job: Job, progress: Progress) -> dict[str, Any]:
    url = job.upload.read_text("utf-8")
    upload = create_upload(job.project, job.arguments["name"])
    try:
        rows = connector_for(url).fetch(job.arguments["query"], upload.path, progress)
    except BaseException:
        upload.path.unlink(missing_ok=True)
        raise
    return {"upload": upload.pk, "rows": rows}


@runs(Kind.IMPORT)
def import_source(job: Job, progress: Progress) -> dict[str, Any]:
    options = msgspec.convert(job.arguments["options"], ReadOptions)
    read = read_with_found_ids if job.arguments.get("finds_ids") else read_source
    reading = read(job.upload, options, part_of(progress, 0, 0.3))
    source = add_source(job, reading, part_of(progress, 0.3, 1))
    return {
        "source": source.name,
        "records": source.record_count,
        "set_aside": len(reading.set_aside),
        "notes": source.notes,
    }


@runs(Kind.CLEANING)
def clean_values(job: Job, progress: Progress) -> dict[str, Any]:
    run = prepared_run(required_version(job.project), progress)
    return {"ignored_values": run.ignored_count, "notes": [*map(str, run.date_doubts)]}


@runs(Kind.DERIVATION)
def derive(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Going through all the records", 0)
    return {"folder": make_for(job)}
