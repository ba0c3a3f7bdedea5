from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from mastering.engine.core.errors import quoted
from mastering.engine.core.records import BETWEEN_VALUES
from mastering.engine.core.schema import Tag
from mastering.engine.mailing_list.stage import MAILING_COLUMNS
from mastering.engine.survivorship.flags import FLAG_RULES
from mastering.engine.survivorship.meanings import dates_of_change
from mastering.entities.forms.survivorship import posted_rules
from mastering.entities.inputs import NewOverride
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.golden import preview_golden
from mastering.entities.queries.golden_lists import mailing_rows, warning_rows
from mastering.entities.queries.names import names_of
from mastering.entities.queries.overrides import placed_overrides
from mastering.entities.services.overrides import set_override
from mastering.entities.subjects import saved_survivorship, shown_overrides
from mastering.entities.views.editing import edit_rules
from mastering.projects.models import Member, Role
from mastering.projects.pages import (
    back,
    error_shown_in,
    member_action,
    member_page,
    page_of,
    searched_text,
)
from mastering.projects.shapes.parsing import parse_posted
from mastering.sources.derived import offered_in
from mastering.sources.queries import current_schema

_ROWS_A_PAGE = 50


@member_page(Role.MANAGER, subject=saved_survivorship)
def survivorship(request: HttpRequest, member: Member) -> HttpResponseBase:
    run, text = ClusterRun.current(member.project), searched_text(request)
    schema = current_schema(member.project)
    by_tag = [x for x in schema.attributes if x.tag in (*FLAG_RULES, Tag.TOTAL)]
    context: dict[str, Any] = {"run": run, "text": text, "by_tag": by_tag}
    context["dates_of_change"] = dates_of_change(schema)
    if saved := edit_rules(request, member, "survivorship", posted_rules, context):
        return saved
    with error_shown_in(context):
        context["previews"] = preview_golden(run, context["rules"], text) if run else {}
    return TemplateResponse(request, "entities/survivorship.html", context)


@member_page(Role.VERIFIER)
def warnings(request: HttpRequest, member: Member) -> HttpResponseBase:
    context: dict[str, Any] = {"run": (run := ClusterRun.current(member.project))}
    with error_shown_in(context), offered_in(context):
        if run:
            context["page"] = page = page_of(request, warning_rows(run), _ROWS_A_PAGE)
            context["names"] = names_of(Clusters(run), (row["entity_id"] for row in page))
    return TemplateResponse(request, "entities/warnings.html", context)


@member_page(Role.VERIFIER)
def mailing_list(request: HttpRequest, member: Member) -> HttpResponseBase:
    context: dict[str, Any] = {"run": (run := ClusterRun.current(member.project))}
    with error_shown_in(context), offered_in(context):
        if run:
            listed = mailing_rows(run)
            page, shown = (
                page_of(request, listed, _ROWS_A_PAGE),
                listed.columns[len(MAILING_COLUMNS) :],
            )
            rows = [
                (row, row["members"].split(BETWEEN_VALUES), [row[name] for name in shown])
                for row in page
            ]
            context |= {"page": page, "rows": rows, "attributes": shown}
    return TemplateResponse(request, "entities/mailing_list.html", context)


@member_page(Role.VERIFIER)
def overrides(request: HttpRequest, member: Member) -> HttpResponseBase:
    run = ClusterRun.current(member.project)
    placed = placed_overrides(Clusters(run)) if run else []
    listed = sorted(placed, key=lambda each: (not each.is_flagged, -each.override.pk))
    page = page_of(request, listed, _ROWS_A_PAGE)
    names = names_of(Clusters(run), (each.cluster.entity_id for each in page)) if run else {}
    return TemplateResponse(request, "entities/overrides.html", {"page": page, "names": names})


@member_action(Role.VERIFIER, subject=shown_overrides)
def override(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    posted = request.POST
    # Browsers send a line break as two characters, and files are read with one.
    value = None if "remove" in posted else posted.get("value", "").replace("\r\n", "\n").strip()
    asked = parse_posted(request, NewOverride, value=value)
    attribute, seen = asked.attribute, asked.fingerprint or ""
    ended = set_override(member, entity_id, attribute, value, seen, asked.replacing)
    if ended and ended.user != member.user and ended.value != value:
        theirs = f"{ended.user.username}'s value, {quoted(ended.value)}"
        messages.warning(request, f"This {'removes' if value is None else 'replaces'} {theirs}.")
    outcome = "Samewise chooses its value again" if value is None else "your value is saved"
    messages.success(request, f"For {attribute}, {outcome}.")
    return back(request)
