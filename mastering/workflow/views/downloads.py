from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.core.errors import InputError
from mastering.jobs.models import Job, Kind, State
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import errors_shown_on, member_page
from mastering.workflow.exports import export_or_404, exports_by_heading, stale_exports
from mastering.workflow.services.tables import start_table_export


class TableForm(forms.Form):
    export = forms.CharField(label="What to write", widget=forms.Select)
    url = forms.CharField(
        label="Database",
        widget=forms.TextInput({"class": "wide", "autocomplete": "off"}),
        help_text="postgresql://user:password@host:port/name. It is not kept.",
    )
    table = forms.CharField(help_text="A table of this name is replaced, in one transaction.")


@member_page(Role.CURATOR)
def downloads(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    form = TableForm(request.POST if request.method == "POST" else None)
    if form.is_bound:
        member.require(Role.MANAGER)
    if form.is_valid():
        with errors_shown_on(form):
            start_table_export(member, *form.cleaned_data.values())
            return redirect("downloads", project.pk)
    stale = stale_exports(project)
    sections = {
        heading: [(each, each.why_missing(project), stale.get(each.name)) for each in listed]
        for heading, listed in exports_by_heading(project).items()
    }
    ready = [x for listed in sections.values() for x, missing, _ in listed if not missing]
    form.fields["export"].widget.choices = [(x.name, x.name) for x in ready if x.is_table]
    written = Job.objects.filter(project=project, kind=Kind.TABLE_EXPORT, state=State.SUCCEEDED)
    context = {
        "sections": sections,
        "form": form,
        "has_hosts": bool(settings.DATABASE_HOSTS),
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
