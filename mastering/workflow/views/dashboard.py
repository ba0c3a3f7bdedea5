from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from labeling.pairs import queries as pairs
from labeling.pairs.inputs import TeamSettings
from labeling.pairs.services.team import set_team
from labeling.pairs.subjects import saved_team
from mastering.blocking.queries import current_estimate, why_estimate_is_stale
from mastering.projects.models import Member, Role
from mastering.projects.pages import done, errors_shown_on, member_page
from mastering.projects.shapes.forms import posted_form
from mastering.workflow.queries.dashboard import Dashboard
from mastering.workflow.queries.team import answers_by_day


@member_page(Role.MANAGER)
def dashboard(request: HttpRequest, member: Member) -> HttpResponseBase:
    shown, estimate = Dashboard.of(member), current_estimate(member.project)
    context = {
        **shown._asdict(),
        "days": [
            (f"{day:%a} {day.day} {day:%b}", count, True)
            for day, count in answers_by_day(member.project)
        ],
        "groups": [("Approved", shown.approved, True), ("Not approved", shown.to_approve, False)],
        "estimate": estimate,
        "stale_estimate": why_estimate_is_stale(estimate),
    }
    return TemplateResponse(request, "workflow/dashboard.html", context)


@member_page(Role.MANAGER, subject=saved_team)
def team(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = posted_form(request, TeamSettings, initial=model_to_dict(pairs.team_of(member.project)))
    if form.is_valid():
        with errors_shown_on(form):
            set_team(member, **vars(form.value))
            return done(request, member, "Saved.", "team")
    return TemplateResponse(request, "workflow/team.html", {"form": form})
