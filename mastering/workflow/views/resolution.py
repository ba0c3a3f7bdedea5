"""Serves the straight path: check the columns, find duplicates, and see the results."""

from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.entities.models import ClusterRun
from mastering.entities.queries.freshness import Freshness
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import error_shown_in, member_action, member_page
from mastering.sources import queries
from mastering.sources.derived import offered_in
from mastering.sources.forms.columns import KINDS, column_rows, lone_sources, with_choices
from mastering.sources.forms.mapping import branches_field
from mastering.sources.models import PreparedRun
from mastering.sources.services.schema import change_schema
from mastering.sources.subjects import saved_schema
from mastering.workflow.queries.results import Details, Summary
from mastering.workflow.queries.reuse import waiting_in
from mastering.workflow.services.resolution import start_resolution


@member_page(Role.MANAGER, subject=saved_schema)
def columns(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, posted, context = member.project, request.POST.dict(), dict[str, Any]()
    if request.method == "POST":
        with error_shown_in(context), transaction.atomic():
            change_schema(member, lambda now: with_choices(now, posted), posted.get("confirm", ""))
            start_resolution(member)
            return redirect("results", project.pk)
    reading = [each for each in jobs_to_show(project, Kind.IMPORT) if each.is_active]
    schema = queries.current_schema(project)
    sources = queries.sources_with_specs(project, schema)
    context |= {
        "jobs": reading,
        "waiting": queries.waiting_with_errors(project),
        "sources": [source for source, _ in sources],
        "rows": [] if reading else column_rows(schema, sources, posted),
        "lone_sources": lone_sources(schema),
        "kinds": KINDS,
        "waiting_settings": waiting_in(project),
        "branches": branches_field(schema, posted),
    }
    return TemplateResponse(request, "workflow/columns.html", context)


@member_action(Role.VERIFIER)
def find_duplicates(request: HttpRequest, member: Member) -> HttpResponseBase:
    start_resolution(member)
    return redirect("results", member.project_id)


@member_page(Role.CURATOR)
def results(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    jobs = jobs_to_show(project, Kind.RESOLUTION, Kind.CLUSTER_RUN)
    run, is_busy = ClusterRun.current(project), any(each.is_active for each in jobs)
    cleaned = PreparedRun.current(project)
    context: dict[str, Any] = {
        "jobs": jobs,
        "is_busy": is_busy,
        "has_sources": queries.sources_of(project).exists(),
        "summary": Summary.of(run) if run and not is_busy else None,
        "date_doubts": cleaned.date_doubts if cleaned and member.is_manager else [],
        "stale": Freshness(run).why_stale if run else "",
    }
    if run and not is_busy:
        with offered_in(context):
            context["details"] = Details.of(run)
    return TemplateResponse(request, "workflow/results.html", context)
