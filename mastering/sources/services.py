from collections.abc import Mapping

import msgspec
from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from msgspec.structs import replace

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import SourceTable
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.preparing.mapping import with_source
from mastering.engine.reading.limits import check_file_size
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.models import SchemaVersion, Source
from mastering.sources.queries import current_schema, sources_of
from mastering.sources.store import save_records


def start_import(
    manager: Member,
    file: "File[bytes]",
    name: str,
    id_column: str = "",
    duplicate_free: bool = False,
) -> Job:
    manager.require(Role.MANAGER)
    check_file_size(file.size)
    _check_name_is_free(manager.project, name)
    return start_job(
        manager, Kind.IMPORT, file, name=name, id_column=id_column, duplicate_free=duplicate_free
    )


def add_source(job: Job, table: SourceTable, progress: Progress) -> Source:
    """The import job's write, inside its transaction."""
    project, name = job.project, job.arguments["name"]
    _check_name_is_free(project, name)
    source = Source.objects.create(
        project=project,
        name=name,
        id_column=job.arguments["id_column"],
        columns=table.values.column_names,
        record_count=len(table),
    )
    save_records(source, table, progress)
    project.lock()
    duplicate_free = job.arguments["duplicate_free"]
    schema = with_source(current_schema(project), name, table.values, duplicate_free=duplicate_free)
    _add_version(project, job.started_by, schema)
    return source


@transaction.atomic
def change_schema(
    manager: Member, tags: Mapping[str, Tag], duplicate_free: Mapping[str, bool]
) -> Schema:
    """Set the tags of some attributes, and declare some sources free of duplicates or not."""
    manager.require(Role.MANAGER)
    manager.project.lock()
    before = current_schema(manager.project)
    unknown = tags.keys() - {each.name for each in before.attributes}
    unknown |= duplicate_free.keys() - {each.name for each in before.sources}
    if unknown:
        raise InputError(f"The project has no attribute or source {quoted(min(unknown))}.")
    after = Schema(
        tuple(replace(each, tag=Tag(tags.get(each.name, each.tag))) for each in before.attributes),
        tuple(
            replace(each, duplicate_free=duplicate_free.get(each.name, each.duplicate_free))
            for each in before.sources
        ),
    )
    if after != before:
        audit(
            manager, "schema changed", version=_add_version(manager.project, manager.user, after).pk
        )
    return after


def _add_version(project: Project, user: User, schema: Schema) -> SchemaVersion:
    spec = msgspec.to_builtins(schema)
    return SchemaVersion.objects.create(project=project, spec=spec, created_by=user)


def _check_name_is_free(project: Project, name: str) -> None:
    if sources_of(project).filter(name=name).exists():
        raise InputError(f"The project already has a source {quoted(name)}. Use another name.")
