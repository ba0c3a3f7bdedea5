from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count

import msgspec
import pyarrow.compute as pc
from django.core.files import File
from django.db import transaction

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import check_on_one_line
from mastering.engine.core.progress import Progress
from mastering.engine.preparing.mapping import with_source, without_source
from mastering.engine.preparing.profile import profile_column
from mastering.engine.reading.limits import check_file_size
from mastering.engine.reading.options import ReadOptions, RepeatedIds
from mastering.engine.reading.sources import Reading
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.models import MAX_NAME_CHARACTERS, SetAsideRow, Source, Upload
from mastering.sources.queries import current_schema, required_version, sources_of, waiting_uploads
from mastering.sources.queries.parties import past_and_present_parties
from mastering.sources.queries.related import related_tables
from mastering.sources.services.dependants import Orphans
from mastering.sources.services.schema import add_version
from mastering.sources.services.uploads import delete_upload, remember_choices
from mastering.sources.services.zips import add_uploads
from mastering.sources.store import save_rows


@transaction.atomic
def start_import(
    manager: Member,
    file: "File[bytes] | Upload",
    name: str,
    options: ReadOptions,
    duplicate_free: bool = False,
    *,
    finds_ids: bool = False,
) -> Job:
    manager.require(Role.MANAGER)
    _check_name_is_free(manager.project, name)
    choices = {"options": msgspec.to_builtins(options), "duplicate_free": duplicate_free}
    choices |= {"finds_ids": True} if finds_ids else {}
    if isinstance(file, Upload):
        manager.project.lock()
        if not waiting_uploads(manager.project).filter(pk=file.pk).exists():
            raise InputError("That file is being imported already.")
        remember_choices(file, name, options, duplicate_free)
        return start_job(manager, Kind.IMPORT, file.path, name=name, upload_id=file.pk, **choices)
    check_file_size(file.size)
    return start_job(manager, Kind.IMPORT, file, name=name, **choices)


@transaction.atomic
def import_unseen(
    manager: Member, files: "Iterable[File[bytes]]", id_column: str = ""
) -> list[Job]:
    """Imports files with no preview. One that fails stays an upload, to be read in another way."""
    options, names, jobs = ReadOptions(id_column=id_column), set[str](), []
    for upload in (each for file in files for each in add_uploads(manager, file)):
        stem = upload.name[: MAX_NAME_CHARACTERS - len(" (1000)")]
        numbered = (f"{stem} ({number})" for number in count(2))
        name = next(each for each in chain([upload.name], numbered) if each not in names)
        names.add(name)
        jobs.append(start_import(manager, upload, name, options, finds_ids=not id_column))
    return jobs


def add_source(job: Job, reading: Reading, progress: Progress) -> Source:
    """Stores a source, inside the import job's transaction."""
    project, name, table = job.project, job.arguments["name"], reading.table
    _check_name_is_free(project, name)
    is_combined = reading.options.repeated_ids is RepeatedIds.COMBINE
    ids = reading.options.id_column if job.arguments.get("finds_ids") else ""
    source = Source.objects.create(
        project=project,
        name=name,
        read_with=msgspec.to_builtins(reading.options),
        chosen_options=job.arguments["options"] | ({"id_column": ids} if ids else {}),
        columns=table.values.column_names,
        profiles=[],
        notes=reading.notes,
        header=reading.header,
        record_count=pc.count_distinct(table.ids).as_py() if is_combined else len(table),
        row_count=len(table),
        last_number=len(table),
    )
    with ThreadPoolExecutor(1) as while_postgres_works:
        profiles = while_postgres_works.map(profile_column, table.values.columns)
        save_rows(source, table, progress)
        source.profiles = msgspec.to_builtins(list(profiles))
    source.save()
    set_aside = (SetAsideRow(source=source, **row._asdict()) for row in reading.set_aside)
    SetAsideRow.objects.bulk_create(set_aside, batch_size=5_000)
    if upload := Upload.objects.filter(pk=job.arguments.get("upload_id")).first():
        delete_upload(upload)

    project.lock()
    duplicate_free = job.arguments["duplicate_free"]
    schema = with_source(current_schema(project), name, table.values, duplicate_free=duplicate_free)
    add_version(project, job.started_by, schema)
    return source


def delete_source(manager: Member, source: Source, confirmation: str) -> None:
    """Deletes a source.

    The caller holds the project's lock, and has seen that no decision names its records.
    """
    before = required_version(manager.project)
    after = add_version(manager.project, manager.user, without_source(before.schema, source.name))
    Orphans(before, after).remove(confirmation)
    audit(manager, "source removed", source=source.pk)
    source.delete()


def _check_name_is_free(project: Project, name: str) -> None:
    check_on_one_line(name)
    if sources_of(project).filter(name=name).exists():
        raise InputError(f"The project already has a source {quoted(name)}. Use another name.")
    if name in past_and_present_parties(project):
        raise InputError(f"A second party goes by {quoted(name)}. Use another name.")
    if related_tables(project).filter(name=name).exists():
        raise InputError(f"A related table is called {quoted(name)}. Use another name.")
