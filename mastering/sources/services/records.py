"""Holds what every decision about records begins with."""

from collections.abc import Sequence

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import RecordRef
from mastering.jobs.models import ACTIVE, Kind
from mastering.projects.models import Project
from mastering.projects.rows import execute
from mastering.sources.queries.records import RecordValues, record_values

_BEING_ERASED = """
    SELECT ref ->> 0, ref ->> 1 FROM jobs_job, jsonb_array_elements(arguments -> 'records') AS ref
    WHERE project_id = %s AND kind = %s AND state = ANY(%s)"""


def lock_records(project: Project, refs: Sequence[RecordRef]) -> list[RecordValues]:
    """Takes the project's lock, and refuses records that are not there or are being erased.

    An erasure starts under the same lock, so a decision either comes first and is erased with its
    records, or is refused. The jobs are read first, in case one ends between the two reads.
    """
    project.lock()
    erased = execute(_BEING_ERASED, [project.pk, Kind.ERASURE, [*ACTIVE]])
    for ref in {RecordRef(*each) for each in erased} & {*refs}:
        raise InputError(f"The record {quoted(ref.id)} in {quoted(ref.source)} is being erased.")
    return record_values(project, refs)
