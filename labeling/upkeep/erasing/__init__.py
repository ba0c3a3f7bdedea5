"""Erasure: first the database, in the job's transaction; then the files, which have none."""

from collections import defaultdict
from typing import Any

import pyarrow as pa

from labeling.upkeep.erasing.mentions import remove_mentions
from labeling.upkeep.erasing.values import distinctive_values, remove_values
from labeling.upkeep.reworking import rework
from labeling.upkeep.tombstones import bury
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import RecordRef, SourceTable
from mastering.engine.reading.differences import rows_with
from mastering.jobs.models import Job
from mastering.projects.models import AuditEntry
from mastering.sources.models import Source
from mastering.sources.queries import required_version, sources_of
from mastering.sources.services.rows import Patch, patch_source
from mastering.sources.store import load_table


def erase(job: Job, progress: Progress) -> dict[str, Any]:
    project, refs = job.project, [RecordRef(*each) for each in job.arguments["records"]]
    keys = defaultdict(list)
    for ref in refs:
        keys[ref.source].append(ref.id)
    progress("Removing the records", 0)
    patches, versions = {}, []
    for source in sources_of(project).filter(name__in=keys):
        table, ids = load_table(source), pa.array(keys[source.name], pa.string())
        patches[source] = patch = Patch(rows_with(table, ids), rows_with(table, ids[:0]))
        patch_source(source, patch, rows_with(table, ids, invert=True).values, lambda *_: None)
        versions.append(_take_every_version(source, keys[source.name]))
    if not any(sources_of(project).values_list("record_count", flat=True)):
        raise InputError(
            "That would leave the project with no records. Delete the project instead."
        )

    progress("Removing what mentions them", 0.1)
    remove_values(job, distinctive_values(project, refs, versions), refs)
    for source in patches:
        remove_mentions(source, keys[source.name])
    base = required_version(project)
    rework(job, patches, base, base.schema, part_of(progress, 0.2, 0.8), erasing=True)
    AuditEntry.objects.create(
        project=project, user=job.started_by, action="erased", details={"records": len(refs)}
    )
    return {"erased": len(refs)}


def _take_every_version(source: Source, keys: list[str]) -> pa.Table:
    past = source.past_rows.filter(key__in=keys)
    rows = [*past.values_list("key", "cells")]
    past.delete()
    names = dict.fromkeys(name for _, cells in rows for name in cells)
    columns = {x: pa.array([cells.get(x) for _, cells in rows], pa.string()) for x in names}
    table = SourceTable(pa.array([key for key, _ in rows], pa.string()), pa.table(columns))
    bury(source, table)
    return table.values
