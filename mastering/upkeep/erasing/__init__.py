"""Erases records: first from the database, in the job's transaction, and then from the files.

`scope` says which records an entity is. `mentions` removes what names them, `values` what quotes
them, `lists` what a master list holds, and `files` and `postgres` what is left on disk.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec
import pyarrow as pa

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.core.records import RecordRef, SourceTable
from mastering.engine.reading.differences import rows_with, stacked
from mastering.jobs.models import Job
from mastering.projects.models import AuditEntry, Project
from mastering.sources.models import Source
from mastering.sources.queries import required_version, sources_of
from mastering.sources.services.related import delete_related_rows
from mastering.sources.services.rows import Patch, patch_source
from mastering.sources.store import load_table
from mastering.upkeep.erasing.lists import remove_from_list
from mastering.upkeep.erasing.mentions import (
    remove_from_history,
    remove_from_ledger,
    remove_mentions,
)
from mastering.upkeep.erasing.parties import blank_parties
from mastering.upkeep.erasing.scope import Scope
from mastering.upkeep.erasing.values import remove_values
from mastering.upkeep.models import Recheck
from mastering.upkeep.reworking import rework
from mastering.upkeep.tombstones import bury


def erase(job: Job, progress: Progress) -> dict[str, Any]:
    project, scope = job.project, msgspec.convert(job.arguments, Scope)
    progress("Removing the records", 0)
    of_the_list = remove_from_list(project, scope.list_ids, part_of(progress, 0, 0.1))
    if scope.records:
        count = _erase_records(job, scope, of_the_list, progress)
    else:
        count = len(scope.list_ids) + len(scope.answers)
        remove_values(project, scope, [], of_the_list)
    AuditEntry.objects.create(
        project=project, user=job.started_by, action="erased", details={"records": count}
    )
    spared = {"now_elsewhere": [ref._asdict() for ref in scope.elsewhere]}
    return {"erased": count, **(spared if scope.elsewhere else {})}


def _erase_records(job: Job, scope: Scope, of_the_list: list[str], progress: Progress) -> int:
    """Erases the sources' records, makes the run again, and tells how many there were."""
    project = job.project
    patches, versions, erased = {}, [], _by_source(project, scope.records)
    outgrown = _by_source(project, scope.outgrown)
    # Each source is profiled again, since a profile quotes values.
    for source in erased | outgrown:
        keys = erased.get(source, [])
        table, ids = load_table(source), pa.array(keys, pa.string())
        patches[source] = patch = Patch(rows_with(table, ids), rows_with(table, ids[:0]))
        others = rows_with(table, ids, invert=True).values
        patch_source(source, patch, others, lambda *_: None)
        versions.append((source, _take_past_rows(source, keys)))
        bury(*versions[-1], others)
    for source, keys in _by_source(project, scope.naming).items():
        for patch in blank_parties(source, scope):
            earlier = patches.get(source)
            patches[source] = Patch(*map(stacked, earlier, patch)) if earlier else patch
        versions.append((source, _take_past_rows(source, keys)))
    if not any(sources_of(project).values_list("record_count", flat=True)):
        raise InputError(
            "That would leave the project with no records. Delete the project instead."
        )
    for source, keys in outgrown.items():
        versions.append((source, _take_past_rows(source, keys)))

    progress("Removing what mentions them", 0.1)
    remove_values(project, scope, versions, of_the_list)
    for name in {ref.source for ref in scope.records}:
        remove_mentions(project, name, [ref.id for ref in scope.records if ref.source == name])
    for source, keys in erased.items():
        delete_related_rows(source, keys)
    remove_from_ledger(project, scope)
    base = required_version(project)
    rework(job, patches, base, base.schema, part_of(progress, 0.2, 0.8), erasing=True)
    remove_from_history(project, scope.records)
    return sum(map(len, erased.values())) + len(scope.naming)


def _by_source(project: Project, refs: Iterable[RecordRef]) -> dict[Source, list[str]]:
    keys = defaultdict(list)
    for ref in refs:
        keys[ref.source].append(ref.id)
    return {source: keys[source.name] for source in sources_of(project).filter(name__in=keys)}


def _take_past_rows(source: Source, keys: list[str]) -> SourceTable:
    past = source.past_rows.filter(key__in=keys)
    rows = [*past.values_list("key", "cells")]
    past.delete()
    Recheck.objects.filter(source=source, key__in=keys).delete()
    names = dict.fromkeys(name for _, cells in rows for name in cells)
    columns = {x: pa.array([cells.get(x) for _, cells in rows], pa.string()) for x in names}
    return SourceTable(pa.array([key for key, _ in rows], pa.string()), pa.table(columns))
