from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.core.errors import InputError
from mastering.projects.models import Member, Role
from mastering.projects.pages import error_shown_in, member_page
from mastering.projects.subjects import archival
from mastering.workflow.services.archive import delete_project, set_archived


@member_page(Role.MANAGER, changes_archived=True, subject=archival)
def archive(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, context = member.project, dict[str, Any]()
    with error_shown_in(context):
        match request.POST.get("action"):
            case "delete" if request.POST.get("name", "").strip() != project.name:
                raise InputError("That is not the project's name, so nothing was deleted.")
            case "delete":
                delete_project(member)
                messages.success(request, f"{project.name} is deleted.")
                return redirect("projects")
            case "archive" | "reopen" as action:
                set_archived(member, action == "archive")
                return redirect("archive", project.pk)
    return TemplateResponse(request, "projects/archive.html", context)
