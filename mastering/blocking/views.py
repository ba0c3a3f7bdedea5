from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from mastering.blocking import queries, services
from mastering.blocking.editor import Draft
from mastering.blocking.models import Estimate, PairRun
from mastering.blocking.subjects import saved_blocking
from mastering.blocking.term_drafts import COMPARISONS
from mastering.engine.blocking.advice import estimate_advice, model_advice
from mastering.engine.blocking.people_keys import people_keys
from mastering.engine.core.errors import InputError
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page, page_of
from mastering.sources.forms.cleaning import RuleForm
from mastering.sources.queries import current_schema
from mastering.sources.services.schema import set_value_rule
from mastering.sources.subjects import saved_schema

_ROWS_A_PAGE = 25


@member_page(Role.MANAGER, subject=saved_blocking, also_shows=[saved_schema])
def blocking(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    jobs = jobs_to_show(project, Kind.SUGGESTION, Kind.ESTIMATE, Kind.PAIR_RUN, Kind.RESOLUTION)
    version, schema = queries.current_blocking(project), current_schema(project)
    saved = Draft.of(version.model) if version else None
    draft, error = saved, ""
    if request.method == "POST":
        draft = Draft.posted(request.POST)
        if "edit" in request.POST:
            draft.edit(request.POST.get("edit", ""), schema)
        else:
            try:
                return _save(request, member, draft)
            except InputError as refusal:
                error = str(refusal)

    pair_run = PairRun.current(project)
    context: dict[str, Any] = {
        "version": version,
        "schema": schema,
        "pair_run": pair_run,
        "plan": queries.plan_of(pair_run),
        "stale": queries.why_pairs_are_stale(pair_run),
        "jobs": jobs,
        "is_busy": any(job.is_active for job in jobs),
        **_about_estimate(queries.current_estimate(project)),
    }
    if draft:
        context |= {
            "draft": draft,
            "clauses": draft.with_advice(queries.mean_lengths(project)),
            "is_unsaved": draft != saved,
            "error": error,
            "attributes": [each.name for each in schema.compared],
            "comparisons": COMPARISONS.items(),
            "has_people_keys": bool(people_keys(schema)),
        }
        with suppress(InputError):
            context["model_advice"] = [*model_advice(draft.parse())]
    return TemplateResponse(request, "blocking/blocking.html", context)


@transaction.atomic
def _save(request: HttpRequest, manager: Member, draft: Draft) -> HttpResponseBase:
    if request.POST.get("then") == "generate":
        services.save_and_generate(manager, draft.parse())
    else:
        services.save_model(manager, draft.parse())
        services.start_estimate(manager)
    return redirect("blocking", manager.project_id)


@member_action(Role.MANAGER, subject=saved_blocking)
@transaction.atomic
def suggest(request: HttpRequest, member: Member) -> HttpResponseBase:
    services.start_suggestion(member)
    services.start_estimate(member)
    return redirect("blocking", member.project_id)


@member_action(Role.MANAGER, subject=saved_schema)
@transaction.atomic
def mark_as_bad(request: HttpRequest, member: Member) -> HttpResponseBase:
    set_value_rule(member, RuleForm(current_schema(member.project), request.POST).rule())
    services.start_estimate(member)
    messages.success(
        request, "The value now counts as missing. Cleaning lists it, and can undo that."
    )
    return redirect("blocking", member.project_id)


@member_page(Role.MANAGER)
def history(request: HttpRequest, member: Member) -> HttpResponseBase:
    page = page_of(request, queries.estimates(member.project), _ROWS_A_PAGE)
    now = queries.estimate_fingerprint(member.project)
    rows = [(each, queries.run_like(each), each.fingerprint != now) for each in page]
    context = {"page": page, "rows": rows}
    return TemplateResponse(request, "blocking/history.html", context)


@member_page(Role.MANAGER, also_shows=[saved_schema])
def estimate(request: HttpRequest, member: Member, estimate_id: int) -> HttpResponseBase:
    shown = get_object_or_404(queries.estimates(member.project), pk=estimate_id)
    return TemplateResponse(request, "blocking/past_estimate.html", _about_estimate(shown))


@member_page(Role.MANAGER, also_shows=[saved_blocking])
def versions(request: HttpRequest, member: Member) -> HttpResponseBase:
    listed = list(queries.blocking_versions(member.project).select_related("created_by").reverse())
    context: dict[str, Any] = {"versions": listed}
    if listed:
        by_number = {str(each.number): each for each in listed}
        before = by_number.get(request.GET.get("from", ""), listed[:2][-1])
        after = by_number.get(request.GET.get("to", ""), listed[0])
        context |= {"before": before, "after": after}
        context["difference"] = queries.difference(before.model, after.model)
    return TemplateResponse(request, "blocking/versions.html", context)


@member_action(Role.MANAGER, subject=saved_blocking)
def restore(request: HttpRequest, member: Member, number: int) -> HttpResponseBase:
    old = get_object_or_404(queries.blocking_versions(member.project), number=number)
    new = services.save_model(member, old.model)
    messages.success(
        request, f"The model of version {old.number} is current, as version {new.number}."
    )
    return redirect("blocking", member.project_id)


def _about_estimate(estimate: Estimate | None) -> dict[str, Any]:
    if estimate is None:
        return {}
    figures, run = estimate.parsed, queries.run_like(estimate)
    actual = run.clause_counts if run else [None] * len(figures.clauses)
    return {
        "estimate": estimate,
        "stale_estimate": queries.why_estimate_is_stale(estimate),
        "figures": figures,
        "actual": run,
        "clause_rows": list(zip(figures.clauses, actual, strict=True)),
        "estimate_advice": [*estimate_advice(estimate.blocking_model, figures)],
        "most_blocks": max((band.blocks for band in figures.block_sizes), default=0),
        "most_work": max((band.comparisons for band in figures.block_sizes), default=0),
    }
