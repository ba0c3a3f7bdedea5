from itertools import islice
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from labeling.pairs.forms import filter_form
from labeling.pairs.inputs import ImportButton, ImportChoice, ListedAssignment
from labeling.pairs.models import LabelImport, Page
from labeling.pairs.queries.review import PairState, contradictions_through, with_records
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
from mastering.sources.queries import current_schema

_PAIRS_A_PAGE = 25
_EXAMPLES = 5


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
    run, asked = scored_run(member.project), parse_posted(request, ListedAssignment)
    if run is None:
        raise InputError("There are no pairs to assign yet. Find duplicates first.")
    found = PairList(run, filter_form(request.GET, run).value)
    listed = [each.pair for each in found[: asked.count]]
    assigned = assign_pairs(member, asked.username, listed)
    rest = f" They have had the other {len(listed) - assigned:,}." * (assigned < len(listed))
    messages.success(request, f"Pairs assigned to {asked.username}: {assigned:,}.{rest}")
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
    project = member.project
    if request.method == "GET" and not LabelImport.objects.filter(pk=import_id).exists():
        return redirect("upload-labels", project.pk)  # Back, after it was imported or discarded
    waiting = get_object_or_404(LabelImport, project=project, pk=import_id)
    context: dict[str, Any] = {}
    if request.method == "POST":
        with error_shown_in(context):
            return _pressed(request, member, waiting)
    plan = imports.plan_of(waiting)
    examples = [PairState(x, [], None, suggested=plan.new[x]) for x in islice(plan.new, _EXAMPLES)]
    context |= {
        "plan": plan,
        "examples": with_records(project, examples),
        "other_sources": imports.other_sources(waiting),
        "sources": current_schema(project).sources,
        "contradictions": contradictions_through(project, plan.new),
    }
    return TemplateResponse(request, "pairs/import.html", context)


def _pressed(request: HttpRequest, member: Member, waiting: LabelImport) -> HttpResponseBase:
    """Acts on a button under the preview.

    Another choice of sources is always previewed before anything is imported.
    """
    asked = parse_posted(request, ImportChoice)
    if asked.button is ImportButton.DISCARD:
        waiting.delete()
    elif asked.button is ImportButton.PREVIEW or asked.same_as != waiting.sources:
        imports.name_sources(member, waiting, asked.same_as)
        return redirect("label-import", member.project_id, waiting.pk)
    else:
        done = imports.finish_import(member, waiting, replace=asked.replace)
        then = " They take effect when you next bring the results up to date." * bool(done.imported)
        messages.success(request, f"Labels imported: {done.imported:,}.{then}")
        warn_of_contradictions(request, done.contradictions)
    return redirect("upload-labels", member.project_id)
