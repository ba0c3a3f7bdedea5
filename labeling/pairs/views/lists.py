from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from labeling.pairs.forms import filter_form
from labeling.pairs.inputs import Replacing
from labeling.pairs.models import LabelImport, Page
from labeling.pairs.queries.review import contradictions_through
from labeling.pairs.queries.search import PairList
from labeling.pairs.services import imports
from labeling.pairs.services.questions import MAX_ASSIGNED, assign_pairs
from labeling.pairs.subjects import listed_pairs, planned_import
from labeling.pairs.views.review import verifying_on
from labeling.pairs.views.verifying import warn_of_contradictions
from mastering.engine.core.errors import InputError
from mastering.entities.queries.scores import scored_run
from mastering.projects.models import Member, Role
from mastering.projects.pages import (
    back,
    error_shown_in,
    member_action,
    member_page,
    page_of,
    posted_file,
)
from mastering.projects.queries import members_of
from mastering.projects.shapes.parsing import parse_posted

_PAIRS_A_PAGE = 25


@member_page(Role.VERIFIER, also_shows=[listed_pairs])
def pairs(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    context: dict[str, Any] = {}
    if run := scored_run(project):
        form = filter_form(request.GET, run)
        page = page_of(request, PairList(run, form.value), _PAIRS_A_PAGE)
        context = {
            "form": form,
            "page": page,
            "states": list(page),
            **verifying_on(member, Page.ALL_PAIRS),
            "members": members_of(project),
            "most_assigned": min(MAX_ASSIGNED, page.paginator.count),
        }
    return TemplateResponse(request, "pairs/pairs.html", context)


@member_action(Role.MANAGER, subject=listed_pairs)
def assign(request: HttpRequest, member: Member) -> HttpResponseBase:
    run, count = scored_run(member.project), request.POST.get("count", "")
    if run is None or count not in map(str, range(1, MAX_ASSIGNED + 1)):
        raise InputError(f"Assign from 1 to {MAX_ASSIGNED:,} of the generated pairs.")
    found = PairList(run, filter_form(request.GET, run).value)
    listed = [each.pair for each in found[: int(count)]]
    username = request.POST.get("username", "")
    assigned = assign_pairs(member, username, listed)
    rest = f" They have had the other {len(listed) - assigned:,}." * (assigned < len(listed))
    messages.success(request, f"Pairs assigned to {username}: {assigned:,}.{rest}")
    return back(request)


@member_page(Role.VERIFIER)
def upload_labels(request: HttpRequest, member: Member) -> HttpResponseBase:
    context: dict[str, Any] = {}
    if request.method == "POST":
        with error_shown_in(context):
            waiting = imports.start_import(member, posted_file(request))
            return redirect("label-import", member.project_id, waiting.pk)
    return TemplateResponse(request, "pairs/import.html", context)


@member_page(Role.VERIFIER, subject=planned_import, advice="This is what the file would do now.")
def label_import(request: HttpRequest, member: Member, import_id: int) -> HttpResponseBase:
    waiting = get_object_or_404(LabelImport, project=member.project, pk=import_id)
    context: dict[str, Any] = {}
    if "discard" in request.POST:
        waiting.delete()
        return redirect("upload-labels", member.project_id)
    if request.method == "POST":
        with error_shown_in(context):
            replace = parse_posted(request, Replacing).replace
            done = imports.finish_import(member, waiting, replace=replace)
            then = " They take effect when you next train and cluster." * bool(done.imported)
            messages.success(request, f"Labels imported: {done.imported:,}.{then}")
            warn_of_contradictions(request, done.contradictions)
            return redirect("upload-labels", member.project_id)
    plan = imports.plan_of(waiting)
    context |= {"plan": plan, "contradictions": contradictions_through(member.project, plan.new)}
    return TemplateResponse(request, "pairs/import.html", context)
