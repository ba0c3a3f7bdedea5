from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from labeling.pairs.forms import named_pair
from mastering.engine.graded.files import SHIPPED
from mastering.engine.graded.routines import Routine
from mastering.engine.graded.rules import GRADES, Category
from mastering.engine.graded.values import PARTS
from mastering.engine.preparing.pieces import Piece
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs, ledger
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import GroupList, Groups
from mastering.entities.services.runs import start_cluster_run
from mastering.entities.subjects import saved_matching
from mastering.graded.drafts import Draft
from mastering.graded.inputs import DecidedFilter, ValuesToScore
from mastering.graded.queries import Use, grades_of
from mastering.graded.queries.checked import Checked
from mastering.graded.services import rules_from, save_rules
from mastering.projects.models import Member, Role
from mastering.projects.pages import done, error_shown_in, member_page, page_of, searched_text
from mastering.projects.shapes.parsing import parse
from mastering.sources.derived import offered_in
from mastering.sources.models import PreparedRun
from mastering.sources.queries import current_schema
from mastering.sources.queries.records import record_values

_ROWS_A_PAGE = 25


@member_page(Role.MANAGER, subject=saved_matching)
def editor(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, posted = member.project, request.POST
    schema, matching = current_schema(project), current_outputs(project).matching
    draft = Draft.of(matching.graded) if matching.graded else Draft("", [])
    use = Use.of(matching) if matching.graded else Use.CLUSTERS
    context: dict[str, Any] = {}
    if request.method == "POST" and schema.cleaned:
        use = Use(posted["use"]) if posted.get("use") in Use.values else use
        with error_shown_in(context):
            if "start" in posted:
                draft = Draft.of(rules_from(project, posted["start"], request.FILES.get("file")))
            else:
                draft = Draft.posted(posted)
                draft.take(posted.get("step", ""), schema.cleaned[0].name)
            if "save" in posted:
                save_rules(member, draft.parse(), use)
                if posted["save"] == "run":
                    start_cluster_run(member)
                    return redirect("clusters", project.pk)
                return done(request, member, "Saved. The next run follows this.", "graded-rules")
    context |= {
        "schema": schema,
        "draft": draft,
        "use": use,
        "uses": Use.choices,
        "shipped": SHIPPED,
        "names": [*dict.fromkeys([*(each.name for each in schema.cleaned), *PARTS])],
        "routines": [*Routine],
        "categories": [*Category],
        "grades": GRADES[:-1],
        "pieces": [*Piece],
    }
    return TemplateResponse(request, "graded/editor.html", context)


@member_page(Role.MANAGER)
@require_POST
def check(request: HttpRequest, member: Member) -> HttpResponseBase:
    """Draws the parts of the editor that follow what is typed."""
    cleaned = PreparedRun.current(member.project)
    needs_cleaning = cleaned is None or cleaned.has_newer_data
    checked = Checked.of(member.project, Draft.posted(request.POST))
    context: dict[str, Any] = {"checked": checked, "needs_cleaning": needs_cleaning}
    if not needs_cleaning:
        with offered_in(context):
            checked.count(member.project)
    return TemplateResponse(request, "graded/check.html", context)


@member_page(Role.MANAGER)
@require_POST
def try_out(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, posted = member.project, request.POST
    context: dict[str, Any] = {}
    with error_shown_in(context):
        rules = Draft.posted(posted).parse()
        if posted.get("try") == "records":
            context["graded"] = grades_of(project, named_pair(posted), rules)
        else:
            routine, score = parse(ValuesToScore, posted).scored(project)
            fields = ((level, field) for level in rules.levels for field in level.fields)
            grades = [
                (level.name, field.title, field.grade_of(score))
                for level, field in fields
                if field.routine == routine and len(field.thresholds) < len(GRADES)
            ]
            context |= {"routine": routine, "score": score, "grades": grades}
    return TemplateResponse(request, "graded/tried.html", context)


@member_page(Role.VERIFIER)
def pairs(request: HttpRequest, member: Member) -> HttpResponseBase:
    context: dict[str, Any] = {}
    with error_shown_in(context), offered_in(context):
        listed = parse(DecidedFilter, request.GET).pairs(member.project)
        page = page_of(request, listed, _ROWS_A_PAGE)
        values = record_values(member.project, [ref for each in page for ref in each.pair])
        rows = [x._asdict() | {"records": values[2 * n : 2 * n + 2]} for n, x in enumerate(page)]
        context |= {"listed": listed, "page": page, "rows": rows}
    return TemplateResponse(request, "graded/pairs.html", context)


@member_page(Role.VERIFIER)
def groups(request: HttpRequest, member: Member) -> HttpResponseBase:
    run, text = ClusterRun.current(member.project), searched_text(request)
    context: dict[str, Any] = {"run": run, "text": text}
    if run and (found := Groups.of(Clusters(run))):
        if history := ledger.history(member.project, text, found.series):
            became = ledger.leads_to(found, text)
            is_restored = ledger.is_restored(found, text)
            context |= {"history": history[::-1], "became": became, "is_restored": is_restored}
            text = became or text
        page = page_of(request, GroupList(found, text), _ROWS_A_PAGE)
        firsts = [cluster.first for group in page for cluster in group.first_entities]
        values = iter(record_values(member.project, firsts))
        rows = [(group, [(x, next(values)) for x in group.first_entities]) for group in page]
        context |= {"kind": found.kind, "page": page, "rows": rows}
    return TemplateResponse(request, "graded/groups.html", context)
