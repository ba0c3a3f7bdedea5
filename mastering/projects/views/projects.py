from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from mastering.projects import queries
from mastering.projects.inputs import EngineChoice, LogFilter, NewMember, ProjectName
from mastering.projects.models import Member, Project, Role
from mastering.projects.pages import (
    done,
    errors_shown_on,
    member_action,
    member_page,
    page_of,
)
from mastering.projects.services.engine import set_engine
from mastering.projects.services.projects import remove_member, rename_project, set_member
from mastering.projects.shapes.forms import InputForm, posted_form
from mastering.projects.subjects import chosen_engine, membership, naming

_ENTRIES_A_PAGE = 50


@member_page(Role.MANAGER, subject=naming)
def name(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = posted_form(request, ProjectName, initial={"name": member.project.name})
    if form.is_valid():
        with errors_shown_on(form):
            rename_project(member, form.value.name)
            return done(request, member, "The name is saved.", "project-name")
    return TemplateResponse(request, "projects/name.html", {"form": form})


@member_page(Role.MANAGER, changes_archived=True, subject=membership)
def members(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = posted_form(request, NewMember)
    if form.is_valid():
        with errors_shown_on(form):
            added = set_member(member, form.value.username, form.value.role)
            messages.success(request, f"{added.user.username} is now a {added.role}.")
            return redirect("project" if added == member else "members", member.project_id)
    context = {"members": queries.members_of(member.project), "form": form}
    return TemplateResponse(request, "projects/members.html", context)


@member_action(Role.MANAGER, changes_archived=True, subject=membership)
def remove(request: HttpRequest, member: Member, member_id: int) -> HttpResponseBase:
    leaving = get_object_or_404(member.project.members, pk=member_id)
    remove_member(member, leaving)
    messages.success(request, f"{leaving.user.username} has left the project. Their work stays.")
    if leaving.user == member.user:
        return redirect("projects")
    return redirect("members", member.project_id)


@member_page(Role.MANAGER, subject=chosen_engine)
def engine(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = posted_form(request, EngineChoice, initial={"spark_master": member.project.spark_master})
    form.offer(
        "spark_master",
        {"": "On this server"} | {x: f"On Spark at {x}" for x in settings.SPARK_MASTERS},
    )
    if form.is_valid():
        with errors_shown_on(form):
            set_engine(member, form.value.spark_master)
            messages.success(request, "Saved. The next job uses this engine.")
            return redirect("engine", member.project_id)
    context = {"form": form, "masters": settings.SPARK_MASTERS}
    return TemplateResponse(request, "projects/engine.html", context)


@member_page(Role.MANAGER)
def log(request: HttpRequest, member: Member) -> HttpResponseBase:
    return TemplateResponse(request, "projects/log.html", log_context(request, member.project))


def log_context(request: HttpRequest, project: Project | None) -> dict[str, object]:
    form = InputForm(LogFilter, request.GET)
    form.offer("action", {"": "Any"} | {x: x for x in queries.logged_actions(project)})
    entries = queries.log_entries(project, **vars(form.value)) if form.is_valid() else []
    return {"form": form, "page": page_of(request, entries, _ENTRIES_A_PAGE)}
