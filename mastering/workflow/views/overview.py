from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.clusters.queries.review import outcome_of
from mastering.entities.models import ClusterRun
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.linking.models import MasterList
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_page
from mastering.sources.queries import sources_of
from mastering.workflow.queries.stages import next_stage, stages

_LANDING_PAGES = {
    Role.CURATOR: "desk",
    Role.VERIFIER: "verification-queue",
    Role.MANAGER: "overview",
}


@member_page(Role.CURATOR)
def land(request: HttpRequest, member: Member) -> HttpResponseBase:
    if MasterList.current(member.project) and not sources_of(member.project).exists():
        return redirect("links", member.project_id)
    return redirect(_LANDING_PAGES[Role(member.role)], member.project_id)


@member_page(Role.CURATOR)
def overview(request: HttpRequest, member: Member) -> HttpResponseBase:
    listed, run = stages(member), ClusterRun.current(member.project)
    context = {
        "listed": listed,
        "next": next_stage(listed),
        "jobs": jobs_to_show(member.project, *Kind),
        **(outcome_of(run) if run else {}),
    }
    return TemplateResponse(request, "workflow/overview.html", context)
