"""Keeps the files that wait for their import while a manager looks at the preview."""

import msgspec
from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction

from mastering.engine.reading.limits import check_file_size
from mastering.engine.reading.options import ReadOptions
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Project, Role
from mastering.projects.services.audit import audit
from mastering.sources.connectors import connector_for
from mastering.sources.models import Upload


@transaction.atomic
def add_upload(manager: Member, file: "File[bytes]", name: str) -> Upload:
    manager.require(Role.MANAGER)
    check_file_size(file.size)
    upload = create_upload(manager.project, name)
    with upload.path.open("wb") as stored:
        stored.writelines(file.chunks())
    audit(manager, "file uploaded", upload=upload.pk)
    return upload


def start_query(manager: Member, name: str, url: str, query: str) -> Job:
    """Queues a query of a database.

    The address holds a password, so it goes in the job's file, which ends with the job.
    """
    manager.require(Role.MANAGER)
    connector_for(url)
    return start_job(manager, Kind.QUERY, ContentFile(url.encode()), name=name, query=query)


def create_upload(project: Project, name: str) -> Upload:
    upload = Upload.objects.create(project=project, name=name)
    upload.path.parent.mkdir(parents=True, exist_ok=True)
    return upload


def remember_choices(upload: Upload, name: str, options: ReadOptions, duplicate_free: bool) -> None:
    """Keeps the choices, so that the preview shows them again if the import fails."""
    upload.name, upload.duplicate_free = name, duplicate_free
    upload.read_with = msgspec.to_builtins(options)
    upload.save()


@transaction.atomic
def discard_upload(manager: Member, upload: Upload) -> None:
    manager.require(Role.MANAGER)
    audit(manager, "upload discarded", upload=upload.pk)
    delete_upload(upload)


def delete_upload(upload: Upload) -> None:
    path = upload.path
    upload.delete()
    transaction.on_commit(lambda: path.unlink(missing_ok=True), robust=True)
