from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from labeling.pairs import queries as pairs
from labeling.pairs.forms import TeamForm
from labeling.pairs.services.team import set_team
from labeling.workflow.queries.dashboard import Dashboard
from labeling.workflow.queries.stages import SUGGESTED_ANSWERS, next_stage, stages
from labeling.workflow.services import sources as services
from labeling.workflow.services.settings import import_settings
from mastering.blocking.queries import estimates
from mastering.engine.core.errors import InputError
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_page
from mastering.sources.queries import sources_of

_LANDING_PAGES = {
    Role.CURATOR: "desk",
    Role.VERIFIER: "verification-queue",
    Role.MANAGER: "overview",
}


@member_page(Role.CURATOR)
def land(request: HttpRequest, member: Member) -> HttpResponseBase:
    return redirect(_LANDING_PAGES[Role(member.role)], member.project_id)


@member_page(Role.CURATOR)
def overview(request: HttpRequest, member: Member) -> HttpResponseBase:
    listed = stages(member)
    context = {
        "listed": listed,
        "next": next_stage(listed),
        "jobs": jobs_to_show(member.project, *Kind),
    }
    return TemplateResponse(request, "workflow/overview.html", context)


@member_page(Role.MANAGER)
def dashboard(request: HttpRequest, member: Member) -> HttpResponseBase:
    context = {
        **Dashboard.of(member)._asdict(),
        "estimate": estimates(member.project).first(),
        "suggested_answers": SUGGESTED_ANSWERS,
    }
    return TemplateResponse(request, "workflow/dashboard.html", context)


@member_page(Role.MANAGER)
def team(request: HttpRequest, member: Member) -> HttpResponseBase:
    posted = request.POST if request.method == "POST" else None
    form = TeamForm(posted, instance=pairs.team_of(member.project))
    if form.is_valid():
        set_team(member, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("team", member.project_id)
    return TemplateResponse(request, "workflow/team.html", {"form": form})


@member_page(Role.MANAGER)
def settings_file(request: HttpRequest, member: Member) -> HttpResponseBase:
    error = ""
    for file in request.FILES.getlist("file")[:1]:
        try:
            import_settings(member, file)
            messages.success(request, "The settings are imported. Stale stages need running again.")
            return redirect("overview", member.project_id)
        except InputError as refusal:
            error = str(refusal)
    return TemplateResponse(request, "workflow/settings.html", {"error": error})


@member_page(Role.MANAGER)
def remove_source(request: HttpRequest, member: Member, source_id: int) -> HttpResponseBase:
    source = get_object_or_404(sources_of(member.project), pk=source_id)
    obstacle = services.why_source_must_stay(source)
    if request.method == "POST":
        try:
            services.remove_source(member, source)
            return redirect("sources", member.project_id)
        except InputError as refusal:
            obstacle = str(refusal)
    context = {"source": source, "obstacle": obstacle}
    return TemplateResponse(request, "workflow/remove_source.html", context)
