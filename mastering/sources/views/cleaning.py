from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from msgspec.structs import replace

from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import (
    back,
    done,
    errors_shown_on,
    member_action,
    member_page,
    page_of,
    searched_text,
)
from mastering.sources.forms.cleaning import LookupsForm, RuleForm
from mastering.sources.models import PreparedRun
from mastering.sources.queries import current_schema
from mastering.sources.queries.cleaning import BadValueList, PreparedList
from mastering.sources.services.schema import change_schema, set_value_rule, start_cleaning
from mastering.sources.subjects import saved_schema

_ROWS_A_PAGE = 25


@member_page(Role.MANAGER, also_shows=[saved_schema])
def prepared_values(request: HttpRequest, member: Member) -> HttpResponseBase:
    context = _context(member)
    context["text"] = searched_text(request)
    if run := context["run"]:
        context["attributes"] = run.schema_version.schema.cleaned
        context["page"] = page_of(request, PreparedList(run, context["text"]), _ROWS_A_PAGE)
    return TemplateResponse(request, "sources/prepared_values.html", context)


@member_page(Role.MANAGER, also_shows=[saved_schema])
def bad_values(request: HttpRequest, member: Member) -> HttpResponseBase:
    context = _context(member)
    context["form"] = RuleForm(context["schema"])
    if run := context["run"]:
        context["page"] = page_of(request, BadValueList(run), _ROWS_A_PAGE)
    return TemplateResponse(request, "sources/bad_values.html", context)


@member_page(Role.MANAGER, subject=saved_schema)
def lookups(request: HttpRequest, member: Member) -> HttpResponseBase:
    context = _context(member)
    form = LookupsForm(context["schema"], request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_shown_on(form), transaction.atomic():
            change_schema(member, lambda schema: replace(schema, lookups=form.cleaned_data))
            start_cleaning(member)
            return done(request, member, "The lists are saved.", "lookups")
    return TemplateResponse(request, "sources/lookups.html", context | {"form": form})


@member_action(Role.MANAGER, subject=saved_schema)
@transaction.atomic
def value_rule(request: HttpRequest, member: Member) -> HttpResponseBase:
    rule = RuleForm(current_schema(member.project), request.POST).rule()
    set_value_rule(member, rule, in_force="remove" not in request.POST)
    start_cleaning(member)
    return back(request)


@member_action(Role.MANAGER)
def clean(request: HttpRequest, member: Member) -> HttpResponseBase:
    start_cleaning(member)
    return back(request)


def _context(member: Member) -> dict[str, Any]:
    jobs, run = jobs_to_show(member.project, Kind.CLEANING), PreparedRun.current(member.project)
    return {
        "schema": current_schema(member.project),
        "run": run,
        "is_stale": run is None or run.has_newer_data,
        "jobs": jobs,
        "is_busy": any(job.is_active for job in jobs),
    }
