"""Has the pages that reuse work: copying a project, a settings file, and which is which."""

import json
from itertools import groupby
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.blocking.queries import carried_model
from mastering.blocking.services import put_model_aside
from mastering.engine.core.yaml_files import MAX_BYTES
from mastering.engine.settings.counterparts import Answers, Question
from mastering.entities.models import ClusterRun
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import (
    done,
    error_shown_in,
    errors_shown_on,
    member_action,
    member_page,
    posted_file,
)
from mastering.projects.shapes.forms import InputForm
from mastering.sources.forms.uploads import UploadForm
from mastering.sources.queries import current_schema, sources_of, waiting_with_errors
from mastering.sources.services.imports import import_unseen
from mastering.workflow.inputs import NewCopy
from mastering.workflow.queries.reuse import questions_about, waiting_in
from mastering.workflow.services import settings
from mastering.workflow.subjects import saved_settings


@member_page(Role.MANAGER, changes_archived=True)
def copy_project(request: HttpRequest, member: Member) -> HttpResponseBase:
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form, files = InputForm(NewCopy, *posted), UploadForm(*posted)
    if form.is_valid() and files.is_valid():
        with errors_shown_on(form), transaction.atomic():
            new = settings.copy_project(member, form.value.name, with_model=form.value.with_model)
            import_unseen(new, files.cleaned_data["uploads"])
            return redirect("pair-settings", new.project_id)
    run = ClusterRun.current(member.project)
    context = {"form": form, "files": files, "has_model": run and run.pair_run_id}
    return TemplateResponse(request, "workflow/copy.html", context)


@member_page(Role.MANAGER, subject=saved_settings)
def settings_file(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, context = member.project, dict[str, Any]()
    if request.method == "POST":
        with error_shown_in(context):
            file = posted_file(request)
            content = file.read(MAX_BYTES + 1)
            if questions_about(project, content, Answers()):
                settings.keep_waiting(member, file.name or "", content)
                return redirect("pair-settings", project.pk)
            settings.import_settings(member, content, Answers(), request.POST.get("confirm", ""))
            return _imported(request, member)
    carried = carried_model(project)
    context |= {
        "waiting_settings": waiting_in(project),
        "carried": carried,
        "why_unused": carried and carried.why_unfit(current_schema(project)),
    }
    return TemplateResponse(request, "workflow/settings.html", context)


@member_page(Role.MANAGER, subject=saved_settings)
def pair_settings(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, answers, context = member.project, _answers_in(request.POST), dict[str, Any]()
    reading = [each for each in jobs_to_show(project, Kind.IMPORT) if each.is_active]
    waiting = waiting_in(project)
    questions = questions_about(project, bytes(waiting.settings), answers) if waiting else []
    if request.method == "POST":
        with error_shown_in(context):
            if "discard" in request.POST:
                settings.discard_waiting(member)
                return done(request, member, "The settings were discarded.", "settings-file")
            if all(each.is_answered for each in questions):
                settings.use_waiting(member, answers, request.POST.get("confirm", ""))
                return _imported(request, member)
            context["has_more_to_ask"] = True
    context |= {
        "jobs": reading,
        "waiting": waiting,
        "unread": waiting_with_errors(project),
        "has_sources": sources_of(project).exists(),
        "questions": [
            (source, [(_field_of(each), each) for each in own])
            for source, own in groupby(questions, lambda each: each.source)
        ],
    }
    return TemplateResponse(request, "workflow/pair_settings.html", context)


@member_action(Role.MANAGER)
def stop_using_model(request: HttpRequest, member: Member) -> HttpResponseBase:
    put_model_aside(member)
    return done(request, member, "The next run learns from this project alone.", "settings-file")


def _imported(request: HttpRequest, member: Member) -> HttpResponseBase:
    message = "The settings are in use. Find duplicates to get results by them."
    return done(request, member, message, "columns")


def _field_of(question: Question) -> str:
    return json.dumps([question.source, question.missing])


def _answers_in(posted: QueryDict) -> Answers:
    """Reads the fields that `_field_of` names."""
    said: dict[str, dict[str, str | None]] = {}
    for field, answer in posted.dict().items():
        try:
            source, missing = map(str, json.loads(field))
        except (ValueError, TypeError, RecursionError):
            continue
        said.setdefault(source, {})[missing] = str(answer) or None
    return Answers(said.pop("", {}), said)
