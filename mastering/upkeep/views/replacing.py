"""Replaces a source's records by those of a newer file, or by none."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from mastering.projects.models import Member, Role
from mastering.projects.pages import errors_shown_on, member_action, member_page
from mastering.projects.shapes.common import OneFile
from mastering.projects.shapes.forms import posted_form
from mastering.sources.queries import sources_of
from mastering.upkeep.models import Mode
from mastering.upkeep.services.refreshes import start_emptying, start_refresh


@member_page(Role.MANAGER)
def replace(request: HttpRequest, member: Member, source_id: int) -> HttpResponseBase:
    source = get_object_or_404(sources_of(member.project), pk=source_id)
    form = posted_form(request, OneFile)
    if form.is_valid():
        with errors_shown_on(form):
            start_refresh(member, source, Mode.REPLACE, form.value.file)
            return redirect("refreshes", member.project_id)
    return TemplateResponse(request, "sources/replace.html", {"source": source, "form": form})


@member_action(Role.MANAGER)
def empty(request: HttpRequest, member: Member, source_id: int) -> HttpResponseBase:
    start_emptying(member, get_object_or_404(sources_of(member.project), pk=source_id))
    return redirect("sources", member.project_id)
