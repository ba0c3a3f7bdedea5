from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404

from labeling.training.api import AuditOut, audit_out
from mastering.jobs.api import StartedJob, job_out
from mastering.projects.api.projects import ProjectOut, project_out
from mastering.projects.downloads import DownloadRoute, Export
from mastering.projects.routes import ManagerRoute, ProjectRoute, Route, VerifierRoute
from mastering.projects.shapes import Output, Page
from mastering.projects.shapes.common import Confirmation
from mastering.projects.subjects import archival
from mastering.sources.queries import sources_of
from mastering.workflow.exports import all_exports, export_or_404, stale_exports
from mastering.workflow.inputs import NewResolution, TableExport
from mastering.workflow.queries.dashboard import Dashboard
from mastering.workflow.queries.stages import Stage, Status, stages
from mastering.workflow.queries.team import Work
from mastering.workflow.services.archive import delete_project, set_archived
from mastering.workflow.services.resolution import resolve_files, start_resolution
from mastering.workflow.services.sources import remove_source
from mastering.workflow.services.tables import start_table_export
from mastering.workflow.subjects import saved_settings


class StageOut(Output):
    title: str
    status: Status
    summary: str
    is_needed: bool
    why_stale: str | None
    fingerprint: str | None


class DashboardOut(Output):
    next: str | None
    pairs: int
    answers: int
    labels: int
    waiting: int
    contradictions: int
    to_approve: int
    approved: int
    audit: AuditOut | None
    to_audit: int
    members: list[Work]


class ExportOut(Output):
    files: list[str]
    description: str
    why_missing: str | None
    why_stale: str | None


class ProjectDetail(ProjectRoute):
    subject = archival
    changes_archived = True

    def get(self) -> ProjectOut:
        return project_out(self.member)

    def delete(self) -> None:
        """Deletes the project, which must be archived."""
        delete_project(self.member)


class Archive(ProjectRoute):
    subject = archival
    changes_archived = True

    def post(self) -> ProjectOut:
        set_archived(self.member, True)
        return project_out(self.member)

    def delete(self) -> ProjectOut:
        set_archived(self.member, False)
        return project_out(self.member)


class Stages(ProjectRoute):
    def get(self) -> Page[StageOut]:
        return self.paged([stage for stage, _ in stages(self.member)], _stage)


class NewResolutions(Route):
    def post(self, body: NewResolution) -> StartedJob:
        """Makes a project of the files, and finds their duplicates. The job names the project."""
        return job_out(resolve_files(self.user, body))


class Resolutions(VerifierRoute):
    def post(self) -> StartedJob:
        """Runs each stage up to the clusters that is missing or stale. It publishes nothing."""
        return job_out(start_resolution(self.member))


class DashboardDetail(ManagerRoute):
    def get(self) -> DashboardOut:
        shown = Dashboard.of(self.member)
        return DashboardOut.of(
            shown,
            next=shown.next and shown.next.title,
            audit=shown.audit and audit_out(shown.audit),
        )


class ExportList(ProjectRoute):
    def get(self) -> Page[ExportOut]:
        stale = stale_exports(self.project)

        def listed(export: Export) -> ExportOut:
            return ExportOut(
                files=[f"{export.name}.{format}" for format in export.formats],
                description=export.description,
                why_missing=export.why_missing(self.project) or None,
                why_stale=stale.get(export.name),
            )

        return self.paged(all_exports(self.project), listed)


class SourceDetail(ProjectRoute):
    def delete(self, source_id: int, query: Confirmation) -> None:
        source = get_object_or_404(sources_of(self.project), pk=source_id)
        remove_source(self.member, source, query.confirm)


class Exports(DownloadRoute):
    def get(self, file_name: str) -> HttpResponseBase:
        """Downloads a file.

        The `ETag` of `settings.yaml` is the version for `settings-imports/`.
        """
        export, format = export_or_404(self.project, file_name)
        if file_name == "settings.yaml":
            self.give_version(saved_settings.read(self.project).version)
        return export.response(self.request, self.member, format)


class TableExports(ProjectRoute):
    def post(self, body: TableExport) -> StartedJob:
        return job_out(start_table_export(self.member, body.export, body.url, body.table))


def _stage(stage: Stage) -> StageOut:
    fingerprint = stage.fingerprint and str(stage.fingerprint)
    return StageOut.of(stage, why_stale=stage.why_stale or None, fingerprint=fingerprint)
