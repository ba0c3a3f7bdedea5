from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.survivorship.rules import COMPARISONS, OF_WHOLE_RECORDS, Test
from mastering.entities.forms.survivorship import posted_rules
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.golden import (
    placed_overrides,
    preview_golden,
)
from mastering.entities.services.overrides import set_override
from mastering.entities.services.settings import change_outputs
from mastering.projects.models import Member, Role
from mastering.projects.pages import back, member_action, member_page, page_of, searched_text
from mastering.sources.queries import current_schema

_OVERRIDES_A_PAGE = 50


@member_page(Role.MANAGER)
def survivorship(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    schema, run = current_schema(project), ClusterRun.current(project)
    rules = saved = current_outputs(project).survivorship
    error, previews = "", {}
    try:
        if request.method == "POST" and schema.attributes:
            rules = posted_rules(request.POST, schema)
        previews = preview_golden(run, rules, searched_text(request)) if run else {}
        if "save" in request.POST:
            change_outputs(member, survivorship=rules)
            messages.success(request, "The rules are saved, and downloads follow them at once.")
            return redirect("golden", project.pk)
    except InputError as refusal:
        error = str(refusal)
    context = {
        "schema": schema,
        "run": run,
        "rules": rules,
        "is_saved": rules == saved,
        "error": error,
        "previews": previews,
        "text": searched_text(request),
        "tests": [*Test],
        "comparisons": COMPARISONS,
        "of_whole_records": OF_WHOLE_RECORDS,
    }
    return TemplateResponse(request, "entities/survivorship.html", context)


@member_page(Role.VERIFIER)
def overrides(request: HttpRequest, member: Member) -> HttpResponseBase:
    run = ClusterRun.current(member.project)
    placed = placed_overrides(Clusters(run)) if run else []
    listed = sorted(placed, key=lambda each: (not each.is_flagged, -each.override.pk))
    page = page_of(request, listed, _OVERRIDES_A_PAGE)
    return TemplateResponse(request, "entities/overrides.html", {"page": page})


@member_action(Role.VERIFIER)
def override(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    posted = request.POST
    value = None if "remove" in posted else posted.get("value", "").strip()
    attribute, seen = posted.get("attribute", ""), posted.get("fingerprint", "")
    replaced = set_override(member, entity_id, attribute, value, seen)
    for earlier in replaced:
        if earlier.user != member.user and earlier.value != value:
            theirs = f"{earlier.user.username}'s value, {quoted(earlier.value)}"
            messages.warning(request, f"This replaces {theirs}.")
    messages.success(request, f"The golden {attribute} is saved.")
    return back(request)
