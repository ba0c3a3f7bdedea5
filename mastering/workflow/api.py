from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.http import quote_etag
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from labeling.pairs.api import FileBody
from labeling.training.api import audit_json
from mastering.jobs.api import job_response
from mastering.projects.api.projects import project_out
from mastering.projects.downloads import DownloadRoute
from mastering.projects.routes import Body, ManagerRoute, ProjectRoute
from mastering.projects.subjects import archival
from mastering.sources.queries import sources_of
from mastering.workflow.exports import all_exports, export_or_404, stale_exports
from mastering.workflow.queries.dashboard import Dashboard
from mastering.workflow.queries.stages import Stage, stages
from mastering.workflow.services.archive import delete_project, set_archived
from mastering.workflow.services.settings import import_settings
from mastering.workflow.services.sources import remove_source
from mastering.workflow.services.tables import start_table_export
from mastering.workflow.subjects import saved_settings


class TableBody(Body):
    export = serializers.CharField()
    url = serializers.CharField()
    table = serializers.CharField()


class ProjectDetail(ProjectRoute):
    subject = archival
    changes_archived = True

    def get(self, request: Request) -> Response:
        return Response(vars(project_out(self.member)))

    def delete(self, request: Request) -> Response:
        """Only an archived project can be deleted."""
        delete_project(self.member)
        return Response(status=204)


class Archive(ProjectRoute):
    subject = archival
    changes_archived = True

    def post(self, request: Request) -> Response:
        set_archived(self.member, True)
        return Response(vars(project_out(self.member)))

    def delete(self, request: Request) -> Response:
        set_archived(self.member, False)
        return Response(vars(project_out(self.member)))


class Stages(ProjectRoute):
    def get(self, request: Request) -> Response:
        return self.page_of([stage for stage, _ in stages(self.member)], _stage_json)


class DashboardDetail(ManagerRoute):
    def get(self, request: Request) -> Response:
        shown = Dashboard.of(self.member)
        return Response(
            {
                **shown._asdict(),
                "next": shown.next and shown.next.title,
                "audit": shown.audit and audit_json(shown.audit),
                "members": [each._asdict() for each in shown.members],
            }
        )


class ExportList(ProjectRoute):
    def get(self, request: Request) -> Response:
        project = self.member.project
        stale = stale_exports(project)
        return self.page_of(
            all_exports(project),
            lambda export: {
                "files": [f"{export.name}.{format}" for format in export.formats],
                "description": export.description,
                "why_missing": export.why_missing(project) or None,
                "why_stale": stale.get(export.name),
            },
        )


class SourceDetail(ProjectRoute):
    def delete(self, request: Request, source_id: int) -> Response:
        source = get_object_or_404(sources_of(self.member.project), pk=source_id)
        remove_source(self.member, source, self.confirmation)
        return Response(status=204)


class Exports(DownloadRoute):
    def get(self, request: Request, file_name: str) -> HttpResponseBase:
        """The `ETag` of `settings.yaml` is the version for `settings-imports/`."""
        project = self.member.project
        export, format = export_or_404(project, file_name)
        settings = saved_settings.read(project) if file_name == "settings.yaml" else None
        response = export.response(request, self.member, format)
        if settings:
            response["ETag"] = quote_etag(settings.version)
        return response


class TableExports(ProjectRoute):
    def post(self, request: Request) -> Response:
        body = self.parsed(TableBody)
        job = start_table_export(self.member, body["export"], body["url"], body["table"])
        return job_response(job)


class SettingsImports(ProjectRoute):
    subject = saved_settings

    def post(self, request: Request) -> Response:
        import_settings(self.member, self.parsed(FileBody)["file"], self.confirmation)
        return Response(status=204)


def _stage_json(stage: Stage) -> dict[str, object]:
    return {
        **{name: getattr(stage, name) for name in ("title", "status", "summary", "is_needed")},
        "why_stale": stage.why_stale or None,
        "fingerprint": stage.fingerprint and str(stage.fingerprint),
    }
