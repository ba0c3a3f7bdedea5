from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.core.errors import InputError
from mastering.engine.rules.names import column_names
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries import current_outputs
from mastering.entities.queries.changes import Unpublished, rollback_counts
from mastering.entities.queries.freshness import Freshness
from mastering.entities.services import publications as services
from mastering.entities.services.settings import change_outputs
from mastering.entities.subjects import publishable, saved_first_ids
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import done, member_action, member_page
from mastering.sources.derived import offered_in
from mastering.sources.queries import current_schema

_LISTED = 20


@member_page(Role.MANAGER, also_shows=[publishable, saved_first_ids])
def publications(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, jobs = member.project, jobs_to_show(member.project, Kind.PUBLICATION)
    run, current = ClusterRun.current(project), Publication.current(project)
    freshness = Freshness(run) if run else None
    listed = Publication.objects.filter(project=project).select_related("run", "published_by")
    context: dict[str, Any] = {
        "run": run,
        "stale": freshness and freshness.why_stale,
        "current": current,
        "publications": listed.order_by("-pk")[:_LISTED],
        "jobs": jobs,
        "is_busy": any(job.is_active for job in jobs),
        "columns": column_names(current_schema(project)),
        "first_ids_from": current_outputs(project).first_ids_from,
    }
    if freshness and freshness.why_unpublished(current):
        with offered_in(context):
            context["unpublished"] = Unpublished.of(freshness.run)
    return TemplateResponse(request, "entities/publications.html", context)


@member_action(Role.MANAGER, subject=publishable)
def publish(request: HttpRequest, member: Member) -> HttpResponseBase:
    services.start_publication(member, request.POST.get(publishable.field))
    return redirect("publications", member.project_id)


@member_page(Role.MANAGER)
def roll_back(request: HttpRequest, member: Member, number: int) -> HttpResponseBase:
    try:
        if request.method != "POST":
            return _what_a_rollback_changes(request, member, number)
        current = services.roll_back(member, number)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("publications", member.project_id)
    now = f"Publication {current.number} is current again." if current else "Nothing is published."
    return done(request, member, f"Publication {number} is rolled back. {now}", "publications")


def _what_a_rollback_changes(request: HttpRequest, member: Member, number: int) -> HttpResponseBase:
    withdrawn, earlier = services.plan_rollback(member.project, number)
    context: dict[str, Any] = {"withdrawn": withdrawn, "earlier": earlier}
    with offered_in(context):
        context["counts"] = rollback_counts(withdrawn, earlier)
    return TemplateResponse(request, "entities/roll_back.html", context)


@member_action(Role.MANAGER, subject=saved_first_ids)
def adopt_ids(request: HttpRequest, member: Member) -> HttpResponseBase:
    change_outputs(member, first_ids_from=request.POST.get("column", ""))
    messages.success(request, "Saved. It takes effect at the next update.")
    return redirect("publications", member.project_id)
