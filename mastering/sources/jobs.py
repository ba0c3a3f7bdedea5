from typing import Any

from mastering.engine.core.progress import Progress, part_of
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source
from mastering.jobs.models import Job, Kind
from mastering.jobs.runner import runs
from mastering.sources.services import add_source


@runs(Kind.IMPORT)
def import_source(job: Job, progress: Progress) -> dict[str, Any]:
    options = ReadOptions(id_column=job.arguments["id_column"])
    table = read_source(job.upload, options, part_of(progress, 0, 0.4)).table
    source = add_source(job, table, part_of(progress, 0.4, 1))
    return {"source": source.name, "records": source.record_count}
