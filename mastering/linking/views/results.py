"""Shows the two files, what came of them, and the settings that change it."""

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import CARRIED_TAGS
from mastering.engine.linking.links import LINK_COLUMNS, SHEETS, Status
from mastering.engine.pairing.attributes import choices
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.linking import queries
from mastering.linking.inputs import LinkSettings, NewFile, NewList
from mastering.linking.models import LinkRun, MasterList
from mastering.linking.services import addresses, matching
from mastering.linking.subjects import link_settings
from mastering.projects.models import Member, Role
from mastering.projects.pages import errors_shown_on, member_action, member_page, public_url
from mastering.projects.shapes.forms import posted_form
from mastering.projects.shapes.parsing import parse
from mastering.projects.sql import query_table

_KINDS = (Kind.LIST_IMPORT, Kind.LINK)
_PRECISIONS = (0.8, 0.9, 0.95, 0.99)
_ROWS_SHOWN = 15


@member_page(Role.CURATOR, also_shows=[link_settings])
def results(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, jobs = member.project, jobs_to_show(member.project, *_KINDS)
    run, listed = LinkRun.current(project), MasterList.current(project)
    context = {"run": run, "listed": listed, "jobs": jobs}
    if run is None or listed is None:
        if member.is_manager and not any(job.is_active for job in jobs):
            return redirect("link-files", project.pk)
        return TemplateResponse(request, "linking/results.html", context)
    attributes = choices(listed.reference.schema)
    more = {
        "stale": queries.why_stale(run),
        "questions": sum(1 for _ in queries.open_questions(run)),
        "attributes": [name for name, each in attributes.items() if each.tag not in CARRIED_TAGS],
        "precisions": [(x, f"{100 * x:g}%") for x in sorted({*_PRECISIONS, run.precision})],
        **(_first_rows(run, request.GET.get("status", "")) if run.counts else {}),
    }
    return TemplateResponse(request, "linking/results.html", context | more)


def _first_rows(run: LinkRun, asked: str) -> dict[str, object]:
    """Gives the paired columns of a few rows, each value with the list's, and their matches."""
    status = Status(asked) if asked in SHEETS else Status.MATCH
    sql = f"FROM links WHERE match_status = ? LIMIT {_ROWS_SHOWN}"
    paired = {at: x["attribute"] for at, x in enumerate(run.columns) if x["attribute"]}
    rows = []
    for row in query_table(sql, [str(status)], links=run.links_file).to_pylist():
        own, listed = [*row.values()], [*row.items()][len(run.columns) + len(LINK_COLUMNS) :]
        theirs = {name.removesuffix(" (in the list)"): text for name, text in listed}
        cells = [(own[at], theirs.get(name)) for at, name in paired.items()]
        others = [text for name, text in theirs.items() if text and name not in paired.values()]
        rows.append((cells, row["match_id"], row["match_score"], ", ".join(others)))
    return {
        "status": status,
        "figures": [(each, title, run.counts[each]) for each, title in SHEETS.items()],
        "header": [run.columns[at]["name"] for at in paired],
        "rows": rows,
    }


@member_action(Role.MANAGER, subject=link_settings)
def change_settings(request: HttpRequest, member: Member) -> HttpResponseBase:
    """Saves the settings. Only a pairing that the person has changed counts as theirs."""
    run = queries.run_or_404(member.project)
    posted = ((x, request.POST.get(f"column-{at}")) for at, x in enumerate(run.columns))
    said = {x["name"]: y or None for x, y in posted if y not in (None, x["attribute"] or "")}
    given = {"precision": request.POST.get("precision"), "columns": said}
    matching.start_with(member, parse(LinkSettings, given))
    return redirect("links", member.project_id)


@member_page(Role.MANAGER)
def files(request: HttpRequest, member: Member) -> HttpResponseBase:
    """Takes the list, the file or both, with one button."""
    project = member.project
    of_list = posted_form(request, NewList, prefix="list")
    of_file = posted_form(request, NewFile, prefix="file")
    sent = [form for form in (of_list, of_file) if form["file"].data is not None]
    for form in (of_list, of_file):
        form.fields["file"].required = False
    if request.method == "POST" and all(form.is_valid() for form in sent):
        with errors_shown_on(of_file), transaction.atomic():
            if not sent:
                raise InputError("Choose a file first.")
            if of_list in sent:
                matching.start_list(member, of_list.value)
            if of_file in sent:
                matching.start_file(member, of_file.value)
            return redirect("links", project.pk)
    context = {
        "jobs": jobs_to_show(project, *_KINDS),
        "forms": [(of_list, MasterList.current(project)), (of_file, LinkRun.current(project))],
    }
    return TemplateResponse(request, "linking/files.html", context)


@member_page(Role.CURATOR)
def connect(request: HttpRequest, member: Member) -> HttpResponseBase:
    if request.method == "POST":
        addresses.make_address(member)
        return redirect("link-connect", member.project_id)
    address = addresses.address_of(member)
    context = {"address": address and public_url(request, address)}
    return TemplateResponse(request, "linking/connect.html", context)
