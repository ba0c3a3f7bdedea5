from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.blocking import queries, services
from mastering.blocking.editor import COMPARISONS, WHOLE_RECORD, Draft
from mastering.blocking.models import PairRun
from mastering.engine.core.errors import InputError
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page
from mastering.sources.queries import current_schema


@member_page(Role.MANAGER)
def blocking(request: HttpRequest, member: Member) -> HttpResponseBase:
    version = queries.current_blocking(member.project)
    saved = Draft.of(version.model) if version else None
    attributes = [each.name for each in current_schema(member.project).compared]
    draft, error = saved, ""
    if request.method == "POST":
        draft = Draft.posted(request.POST)
        if "edit" in request.POST:
            draft.edit(request.POST.get("edit", ""), next(iter(attributes), WHOLE_RECORD))
        else:
            try:
                return _save(request, member, draft)
            except InputError as refusal:
                error = str(refusal)

    jobs = jobs_to_show(member.project, Kind.SUGGESTION, Kind.ESTIMATE, Kind.PAIR_RUN)
    estimate = queries.latest_estimate(member.project)
    context = {
        "version": version,
        "draft": draft,
        "is_unsaved": draft != saved,
        "error": error,
        "attributes": attributes,
        "comparisons": COMPARISONS,
        "estimate": estimate,
        "pair_run": PairRun.current(member.project),
        "jobs": jobs,
        "is_busy": any(job.is_active for job in jobs),
    }
    return TemplateResponse(request, "blocking/blocking.html", context)


@transaction.atomic
def _save(request: HttpRequest, manager: Member, draft: Draft) -> HttpResponseBase:
    services.save_model(manager, draft.parse())
    if request.POST.get("then") == "generate":
        services.start_pair_run(manager)
    else:
        services.start_estimate(manager)
    return redirect("blocking", manager.project_id)


@member_action(Role.MANAGER)
@transaction.atomic
def suggest(request: HttpRequest, member: Member) -> HttpResponseBase:
    services.start_suggestion(member)
    services.start_estimate(member)
    return redirect("blocking", member.project_id)
