from itertools import starmap
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.core.errors import InputError
from mastering.jobs.models import Job, Kind, State
from mastering.jobs.queries import jobs_to_show
from mastering.projects.downloads import Export
from mastering.projects.models import Member, Role
from mastering.projects.pages import errors_shown_on, member_page
from mastering.projects.shapes.forms import posted_form
from mastering.sources.connectors.addresses import allowed_places
from mastering.workflow.deliverables import REPORT_EXPORT, WORKBOOK_EXPORT
from mastering.workflow.exports import export_or_404, shelves, stale_exports
from mastering.workflow.inputs import TableExport
from mastering.workflow.services.tables import start_table_export


class _Offer(NamedTuple):
    title: str
    export: Export
    why_missing: str
    why_stale: str


@member_page(Role.CURATOR)
def downloads(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    form = posted_form(request, TableExport)
    if form.is_bound:
        member.require(Role.MANAGER)
    if form.is_valid():
        with errors_shown_on(form):
            start_table_export(member, form.value.export, form.value.url, form.value.table)
            return redirect("downloads", project.pk)
    stale = stale_exports(project)

    def offer(title: str, export: Export) -> _Offer:
        return _Offer(title, export, export.why_missing(project), stale.get(export.name, ""))

    shelved = [(x, [*starmap(offer, x.exports.items())]) for x in shelves(project)]
    ready = [each.export for _, offers in shelved for each in offers if not each.why_missing]
    form.offer("export", {x.name: x.name for x in ready if x.is_table})
    written = Job.objects.filter(project=project, kind=Kind.TABLE_EXPORT, state=State.SUCCEEDED)
    context = {
        "workbook": offer("", WORKBOOK_EXPORT),
        "report": offer("", REPORT_EXPORT),
        "shelves": shelved,
        "form": form,
        "places": allowed_places(),
        "jobs": jobs_to_show(project, Kind.TABLE_EXPORT),
        "written": written.order_by("pk").last(),
    }
    return TemplateResponse(request, "workflow/downloads.html", context)


@member_page(Role.CURATOR)
def download(request: HttpRequest, member: Member, file_name: str) -> HttpResponseBase:
    export, format = export_or_404(member.project, file_name)
    try:
        return export.response(request, member, format)
    except InputError as refusal:
        messages.error(request, str(refusal))
        return redirect("downloads", member.project_id)
