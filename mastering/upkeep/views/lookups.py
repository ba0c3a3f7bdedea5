from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.identity.cluster_names import record_name
from mastering.engine.pairing.attributes import choices
from mastering.entities.models import Publication
from mastering.entities.queries.arrivals import match_record
from mastering.entities.queries.ledger import current_entity
from mastering.jobs.models import Job, Kind, State
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import (
    error_shown_in,
    member_action,
    member_page,
    posted_file,
)
from mastering.projects.shapes.parsing import parse
from mastering.sources.queries import current_schema
from mastering.upkeep.arrivals import matched_export, matched_upload, start_matching
from mastering.upkeep.inputs import LONGEST_VALUE, RecordOrEntity, posted_columns


@member_page(Role.VERIFIER)
def look_up(request: HttpRequest, member: Member) -> HttpResponseBase:
    """Looks values up. They are posted, so that they stay out of addresses and logs."""
    project, jobs = member.project, jobs_to_show(member.project, Kind.MATCH_FILE)
    publication = Publication.current(project)
    schema = publication.records.schema if publication else current_schema(project)
    typed = {
        x.name: request.POST.get(f"value:{x.name}", "")[:LONGEST_VALUE] for x in schema.cleaned
    }
    matched = Job.objects.filter(project=project, kind=Kind.MATCH_FILE, state=State.SUCCEEDED)
    last = matched.order_by("pk").last()
    context: dict[str, Any] = {
        "publication": publication,
        "typed": typed,
        "sources": schema.sources,
        "attributes": [*choices(schema)],
        "jobs": jobs,
        "last": last if last and not matched_export(last.pk).why_missing(project) else None,
    }
    with error_shown_in(context):
        if request.method == "POST":
            context["found"] = answer = match_record(project, typed)
            for each in (*answer["matches"], *answer["near_misses"]):
                each["name"] = record_name(schema, each["golden"])
        elif request.GET.get("id") or request.GET.get("entity_id"):
            asked = parse(RecordOrEntity, request.GET)
            found = current_entity(project, asked.source, asked.id, asked.entity_id)
            return redirect("cluster", project.pk, found)
    return TemplateResponse(request, "upkeep/look_up.html", context)


@member_action(Role.VERIFIER)
def match_file(request: HttpRequest, member: Member) -> HttpResponseBase:
    again = request.POST.get("again", "")[:18]
    file = matched_upload(member.project, int(again)) if again.isdecimal() else posted_file(request)
    start_matching(member, file, posted_columns(request.POST))
    return redirect("look-up", member.project_id)


@member_page(Role.VERIFIER)
def matched_file(request: HttpRequest, member: Member, match_job_id: int) -> HttpResponseBase:
    return matched_export(match_job_id).response(request, member)
