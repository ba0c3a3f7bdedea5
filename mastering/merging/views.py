from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.core.records import RecordRef
from mastering.engine.merge_list.agreement import REPORT
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.relationships import relationships
from mastering.entities.queries.stored_tables import Listed
from mastering.entities.subjects import listed_relationships, saved_merge_rules
from mastering.entities.views.editing import edit_rules
from mastering.merging import queries, services
from mastering.merging.exports import LOAD_BACK_EXPORT
from mastering.merging.forms import posted_rules
from mastering.merging.inputs import ExactPass, NewRelationships
from mastering.projects.models import Member, Role
from mastering.projects.pages import (
    back,
    error_shown_in,
    member_action,
    member_page,
    page_of,
    posted_file,
    searched_text,
)
from mastering.projects.shapes.parsing import parse_posted
from mastering.sources.derived import offered_in
from mastering.sources.queries import sources_of
from mastering.sources.queries.records import known_records
from mastering.sources.queries.related import related_tables

_ROWS_A_PAGE = 25
_PATTERNS_A_PAGE = 50


@member_page(Role.VERIFIER)
def merge_list(request: HttpRequest, member: Member) -> HttpResponseBase:
    context = _listing(request, member, queries.merge_rows, ("keep_", "drop_"))
    return TemplateResponse(request, "merging/list.html", context)


@member_page(Role.VERIFIER)
def suppressed(request: HttpRequest, member: Member) -> HttpResponseBase:
    context = _listing(request, member, queries.suppressed_rows, ("", "related_"))
    return TemplateResponse(request, "merging/suppressed.html", context)


def _listing(
    request: HttpRequest,
    member: Member,
    rows_of: Callable[[ClusterRun, str], Listed],
    sides: tuple[str, str],
) -> dict[str, Any]:
    run, text = ClusterRun.current(member.project), searched_text(request)
    if run is None:
        return {}
    context: dict[str, Any] = {
        "run": run,
        "text": text,
        "stale": Freshness(run).why_stale,
    }
    with error_shown_in(context), offered_in(context):
        listed = rows_of(run, text)
        page = page_of(request, listed, _ROWS_A_PAGE)
        refs = [[RecordRef(row[f"{x}source"], row[f"{x}id"]) for x in sides] for row in page]
        values = known_records(member.project, [ref for pair in refs for ref in pair])
        rows = [(x, *(values.get(y, y) for y in pair)) for x, pair in zip(page, refs, strict=True)]
        context |= {"page": page, "rows": rows, "reasons": listed.reasons()}
    return context


@member_page(Role.VERIFIER)
def patterns(request: HttpRequest, member: Member) -> HttpResponseBase:
    context: dict[str, Any] = {}
    if run := ClusterRun.current(member.project):
        only_likely = "likely" in request.GET
        with offered_in(context):
            report = queries.report_of(run, only_likely)
            page, names = page_of(request, report, _PATTERNS_A_PAGE), report.columns[len(REPORT) :]
            rows = [(row, [row[name] for name in names]) for row in page]
            context |= {"run": run, "page": page, "names": names, "rows": rows}
            context["only_likely"] = only_likely
    return TemplateResponse(request, "merging/patterns.html", context)


@member_page(Role.VERIFIER)
def load_back(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, freshness = member.project, Freshness.of(member.project)
    context = {
        "stale": freshness and freshness.why_stale,
        "why_missing": LOAD_BACK_EXPORT.why_missing(project),
        "related": [each.name for each in related_tables(project)],
        "without_ids": [each.name for each in sources_of(project) if not each.options.id_column],
    }
    return TemplateResponse(request, "merging/load_back.html", context)


@member_page(Role.MANAGER, subject=saved_merge_rules)
def settings(request: HttpRequest, member: Member) -> HttpResponseBase:
    context = {"exact_rules": current_outputs(member.project).matching.rules}
    if saved := edit_rules(request, member, "merge_list", posted_rules, context):
        return saved
    return TemplateResponse(request, "merging/settings.html", context)


@member_action(Role.MANAGER)
def exact_pass(request: HttpRequest, member: Member) -> HttpResponseBase:
    services.add_exact_pass(member, parse_posted(request, ExactPass).columns)
    messages.success(request, "The exact pass is added. It takes effect with the next run.")
    return back(request)


@member_page(Role.VERIFIER, also_shows=[listed_relationships])
def files(request: HttpRequest, member: Member) -> HttpResponseBase:
    context = {"relationships": relationships(member.project).count()}
    return TemplateResponse(request, "merging/files.html", context)


@member_action(Role.MANAGER, subject=listed_relationships)
def change_relationships(request: HttpRequest, member: Member) -> HttpResponseBase:
    if "clear" in request.POST:
        services.clear_relationships(member)
        messages.success(request, "The list of relationships is empty again.")
    else:
        asked = parse_posted(request, NewRelationships)
        done = services.add_relationships(member, asked.file, replace_all=asked.replace)
        messages.success(
            request, f"Relationships added: {done.added:,}. Already listed: {done.known:,}."
        )
        if waiting := done.waiting:
            note = f"Of those added, {waiting:,} name a record that is in no source. Check the ids."
            messages.warning(request, note)
    return redirect("merge-files", member.project_id)


@member_action(Role.VERIFIER)
def past_merges(request: HttpRequest, member: Member) -> HttpResponseBase:
    waiting = services.start_past_merges(member, posted_file(request))
    return redirect("label-import", member.project_id, waiting.pk)
