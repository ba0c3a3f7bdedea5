import json
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from labeling.clusters.inputs import TickedRecords
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef
from mastering.jobs.models import Job, Kind, State
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Project, Role
from mastering.projects.pages import done, error_shown_in, member_page
from mastering.projects.shapes.parsing import parse, parse_posted
from mastering.sources.queries import current_schema
from mastering.sources.queries.records import known_records, record_values
from mastering.upkeep.erasing.files import unscrubbed
from mastering.upkeep.erasing.lists import list_sources, list_values
from mastering.upkeep.erasing.scope import Scope, scope_of_entity
from mastering.upkeep.inputs import RecordOrEntity
from mastering.upkeep.services.erasures import start_erasure

_A_PAGE = 20


@member_page(Role.MANAGER)
def erasure(request: HttpRequest, member: Member) -> HttpResponseBase:
    """Shows what was found, and then erases exactly that."""
    project = member.project
    erased = Job.objects.filter(project=project, kind=Kind.ERASURE, state=State.SUCCEEDED)
    sources = [each.name for each in current_schema(project).sources] + list_sources(project)
    context: dict[str, Any] = {
        "sources": [*dict.fromkeys(sources)],
        "jobs": jobs_to_show(project, Kind.ERASURE),
        "is_unfinished": not unscrubbed(project).is_empty,
        "done": erased.select_related("started_by").order_by("-pk")[:_A_PAGE],
    }
    with error_shown_in(context):
        scope = _asked_for(project, parse(RecordOrEntity, request.GET))
        if request.method == "POST":
            start_erasure(member, scope.with_only(parse_posted(request, TickedRecords).record))
            return done(request, member, "The erasure has started.", "erasure")
        refs = [*scope.records, *scope.elsewhere]
        present = list_values(project, refs) | known_records(project, refs)
        removed = record_values(project, [ref for ref in refs if ref not in present])
        context["found"] = [
            (x, json.dumps(x.ref), x.ref in scope.records, x.ref in present)
            for x in (*(present[ref] for ref in refs if ref in present), *removed)
        ]
        if scope.entity_ids and not refs:
            raise InputError("That entity has no record left to erase.")
    return TemplateResponse(request, "upkeep/erasure.html", context)


def _asked_for(project: Project, asked: RecordOrEntity) -> Scope:
    if asked.entity_id:
        return scope_of_entity(project, asked.entity_id)
    return Scope([RecordRef(asked.source, asked.id)] if asked.id else [])
