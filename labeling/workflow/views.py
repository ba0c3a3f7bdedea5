from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.workflow.queries import EXPORTS, Status, stages
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.downloads import Export
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_page

_LANDING_PAGES = {
    Role.CURATOR: "desk",
    Role.VERIFIER: "verification-queue",
    Role.MANAGER: "overview",
}


@member_page(Role.CURATOR)
def land(request: HttpRequest, member: Member) -> HttpResponseBase:
    return redirect(_LANDING_PAGES[Role(member.role)], member.project_id)


@member_page(Role.CURATOR)
def overview(request: HttpRequest, member: Member) -> HttpResponseBase:
    listed = stages(member)
    context = {
        "listed": listed,
        "next": next((stage for stage, _ in listed if stage.status != Status.DONE), None),
        "jobs": jobs_to_show(member.project, *Kind),
    }
    return TemplateResponse(request, "workflow/overview.html", context)


@member_page(Role.CURATOR)
def downloads(request: HttpRequest, member: Member) -> HttpResponseBase:
    files = [(export, _why_missing(export, member)) for export in EXPORTS]
    return TemplateResponse(request, "workflow/downloads.html", {"files": files})


@member_page(Role.CURATOR)
def download(request: HttpRequest, member: Member, export: Export) -> HttpResponseBase:
    return export.response(request, member)


def _why_missing(export: Export, member: Member) -> str:
    try:
        export.read(member.project)
    except Http404 as reason:
        return str(reason)
    return ""
