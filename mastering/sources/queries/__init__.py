"""Reads a project's sources and its schema.

The modules beside this read records and cleaned values.
"""

from django.db.models import QuerySet

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Schema, SourceSpec
from mastering.jobs.models import ACTIVE, Job, Kind, State
from mastering.projects.fingerprints import Fingerprint
from mastering.projects.models import Project
from mastering.sources.models import SchemaVersion, Source, Upload


def sources_of(project: Project) -> QuerySet[Source]:
    return Source.objects.filter(project=project).order_by("pk")


def waiting_uploads(project: Project) -> QuerySet[Upload]:
    """Gives the uploads whose import is not under way."""
    imports = Job.objects.filter(project=project, kind=Kind.IMPORT, state__in=ACTIVE)
    importing = [job.arguments["upload_id"] for job in imports if "upload_id" in job.arguments]
    return Upload.objects.filter(project=project).exclude(pk__in=importing).order_by("pk")


def waiting_with_errors(project: Project) -> list[tuple[Upload, str]]:
    return [(each, why_not_imported(each)) for each in waiting_uploads(project)]


def why_not_imported(upload: Upload) -> str:
    """Gives the error of its last import, if that failed."""
    imports = Job.objects.filter(project=upload.project_id, kind=Kind.IMPORT)
    last = imports.filter(arguments__upload_id=upload.pk).order_by("pk").last()
    return last.error if last and last.state == State.FAILED else ""


def current_version(project: Project) -> SchemaVersion | None:
    return SchemaVersion.objects.filter(project=project).order_by("pk").last()


def required_version(project: Project) -> SchemaVersion:
    version = current_version(project)
    if version is None or not version.schema.sources:
        raise InputError("The project has no records yet. Upload a source first.")
    return version


def current_schema(project: Project) -> Schema:
    version = current_version(project)
    return version.schema if version else Schema()


def records_fingerprint(project: Project) -> Fingerprint:
    """Gives the fingerprint that the prepared records would get now."""
    version = current_version(project)
    return version.fingerprint if version else Fingerprint({})


def sources_with_specs(project: Project, schema: Schema) -> list[tuple[Source, SourceSpec]]:
    specs = {spec.name: spec for spec in schema.sources}
    return [(source, specs[source.name]) for source in sources_of(project).filter(name__in=specs)]
