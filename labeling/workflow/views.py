from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from labeling.workflow import services
from labeling.workflow.queries import EXPORTS, Status, stages
from mastering.engine.core.errors import InputError
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.downloads import Export
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_page
from mastering.sources.queries import sources_of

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
    files = [(export, export.why_missing(member.project)) for export in EXPORTS]
    return TemplateResponse(request, "workflow/downloads.html", {"files": files})


@member_page(Role.CURATOR)
def download(request: HttpRequest, member: Member, export: Export) -> HttpResponseBase:
    return export.response(request, member)


@member_page(Role.MANAGER)
def remove_source(request: HttpRequest, member: Member, source_id: int) -> HttpResponseBase:
    source = get_object_or_404(sources_of(member.project), pk=source_id)
    obstacle = services.why_source_must_stay(source)
    if request.method == "POST":
        try:
            services.remove_source(member, source)
            return redirect("sources", member.project_id)
        except InputError as refusal:
            obstacle = str(refusal)
    context = {"source": source, "obstacle": obstacle}
    return TemplateResponse(request, "workflow/remove_source.html", context)
