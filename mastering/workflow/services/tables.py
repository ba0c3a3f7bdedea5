from django.core.files.base import ContentFile

from mastering.engine.core.errors import InputError, quoted
from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import EXPORTED, audit
from mastering.sources.connectors import connector_for
from mastering.workflow.exports import export_named


def start_table_export(manager: Member, name: str, url: str, table: str) -> Job:
    """Queues an export to a database.

    The address holds a password, so it goes in the job's file, which ends with the job.
    """
    manager.require(Role.MANAGER)
    export = export_named(manager.project, name)
    if export is None or not export.is_table:
        raise InputError(f"{quoted(name)} is not one of the project's tables.")
    if reason := export.why_missing(manager.project):
        raise InputError(reason)
    connector_for(url).check_table_name(table)
    audit(manager, EXPORTED, file=name, table=table)
    return start_job(manager, Kind.TABLE_EXPORT, ContentFile(url.encode()), name=table, export=name)
