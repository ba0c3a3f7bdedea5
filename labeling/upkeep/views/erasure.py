import json
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from labeling.clusters.forms import ticked_records
from labeling.upkeep.services.erasures import records_of_entity, start_erasure
from mastering.engine.core.records import RecordRef
from mastering.jobs.models import Job, Kind, State
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import done, error_shown_in, member_page
from mastering.sources.queries import sources_of
from mastering.sources.queries.records import record_values

_A_PAGE = 20


@member_page(Role.MANAGER)
def erasure(request: HttpRequest, member: Member) -> HttpResponseBase:
    """What was found is shown first, and exactly that is erased."""
    project, asked = member.project, request.GET
    erased = Job.objects.filter(project=project, kind=Kind.ERASURE, state=State.SUCCEEDED)
    context: dict[str, Any] = {
        "sources": sources_of(project),
        "jobs": jobs_to_show(project, Kind.ERASURE),
        "done": erased.select_related("started_by").order_by("-pk")[:_A_PAGE],
    }
    with error_shown_in(context):
        if request.method == "POST":
            start_erasure(member, ticked_records(request.POST))
            return done(request, member, "The erasure has started.", "erasure")
        refs = [RecordRef(asked.get("source", ""), asked["id"])] if asked.get("id") else []
        if entity_id := asked.get("entity_id", "").strip():
            refs = records_of_entity(project, entity_id)
        context["found"] = [(x, json.dumps(x.ref)) for x in record_values(project, refs)]
    return TemplateResponse(request, "upkeep/erasure.html", context)
