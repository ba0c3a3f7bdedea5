"""Serves the first page: files to find duplicates in, a file to match, and one's projects."""

from django.db import transaction
from django.db.models import Count
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.linking.inputs import NewFile, NewList
from mastering.linking.services import matching
from mastering.projects.inputs import NewProject
from mastering.projects.pages import SignedInRequest, errors_shown_on
from mastering.projects.queries import memberships
from mastering.projects.services.projects import create_project
from mastering.projects.shapes.forms import InputForm
from mastering.sources.forms.uploads import UploadForm
from mastering.sources.services.imports import import_unseen
from mastering.workflow.inputs import FileAndList
from mastering.workflow.services.resolution import named_after


def first_page(request: SignedInRequest) -> HttpResponseBase:
    posted, chosen = (request.POST, request.FILES), request.POST.get("start", "empty")
    sent = {chosen: posted} if request.method == "POST" else {}
    files = UploadForm(*sent.get("duplicates", ()))
    linking = InputForm(FileAndList, *sent.get("list", ()))
    empty = InputForm(NewProject, *sent.get("empty", ()), without=["seed"])
    if files.is_valid():
        with errors_shown_on(files), transaction.atomic():
            manager = create_project(request.user, named_after(files.cleaned_data["uploads"]))
            import_unseen(manager, files.cleaned_data["uploads"])
            return redirect("columns", manager.project_id)
    if linking.is_valid():
        with errors_shown_on(linking), transaction.atomic():
            file, listed = linking.value.file, linking.value.master_list
            manager = create_project(request.user, named_after([file, listed]))
            matching.start_list(manager, NewList(file=listed))
            matching.start_file(manager, NewFile(file=file))
            return redirect("links", manager.project_id)
    if empty.is_valid():
        return redirect("sources", create_project(request.user, empty.value.name).project_id)
    mine = memberships(request.user).annotate(people=Count("project__members"))
    listed_projects = [*mine.order_by("project__is_archived", "-project_id")]
    context = {
        "files": files,
        "linking": linking,
        "empty": empty,
        "memberships": listed_projects,
        "has_teams": any(each.people > 1 for each in listed_projects),
    }
    return TemplateResponse(request, "workflow/first_page.html", context)
