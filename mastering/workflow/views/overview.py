from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.clusters.queries.review import outcome_of
from mastering.entities.models import ClusterRun
from mastering.entities.queries.freshness import Freshness
from mastering.jobs.models import MAKING_CLUSTERS, Kind
from mastering.jobs.queries import active_kinds, jobs_to_show
from mastering.linking.models import MasterList
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_page
from mastering.sources.queries import sources_of
from mastering.workflow.queries.stages import next_stage, stages


@member_page(Role.CURATOR)
def land(request: HttpRequest, member: Member) -> HttpResponseBase:
    return redirect(_own_work(member), member.project_id)


def _own_work(member: Member) -> str:
    """Names the page on which a project opens. For a manager it is as far as the work has come."""
    project = member.project
    has_sources = sources_of(project).exists()
    if MasterList.current(project) and not has_sources:
        return "links"
    if not member.is_manager:
        return "verification-queue" if member.is_verifier else "desk"
    if ClusterRun.current(project) or MAKING_CLUSTERS & active_kinds(project):
        return "results"
    return "columns" if has_sources else "sources"


@member_page(Role.CURATOR)
def overview(request: HttpRequest, member: Member) -> HttpResponseBase:
    jobs, run = jobs_to_show(member.project, *Kind), ClusterRun.current(member.project)
    listed = [x for x in stages(member) if not (member.works_alone and x[0].title == "Verify")]
    context = {
        "listed": listed,
        "next": next_stage(listed),
        "run": run,
        "is_due": Freshness(run).why_stale if run else sources_of(member.project).exists(),
        "jobs": jobs,
        **(outcome_of(run) if run else {}),
    }
    return TemplateResponse(request, "workflow/overview.html", context)
