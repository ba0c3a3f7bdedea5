from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.training import services
from labeling.training.inputs import NewAudit
from labeling.training.queries import Status, audit_states, newest
from labeling.training.subjects import newest_audit
from mastering.projects.models import Member, Role
from mastering.projects.pages import done, errors_shown_on, member_action, member_page, page_of
from mastering.projects.shapes.forms import posted_form
from mastering.projects.versions import LOOK_AGAIN

_AUDITS_A_PAGE = 10


@member_page(Role.MANAGER, subject=newest_audit, advice=LOOK_AGAIN)
def audits(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = posted_form(request, NewAudit)
    if form.is_valid():
        with errors_shown_on(form):
            services.start_audit(member, form.value.size)
            return redirect("desk" if member.works_alone else "audits", member.project_id)
    states = audit_states(member.project)
    context = {
        "form": form,
        "under_way": newest(states[:1], Status.UNDER_WAY),
        "page": page_of(request, states, _AUDITS_A_PAGE),
    }
    return TemplateResponse(request, "training/audits.html", context)


@member_action(Role.MANAGER, subject=newest_audit)
def cancel(request: HttpRequest, member: Member, audit_id: int) -> HttpResponseBase:
    services.cancel_audit(member, audit_id)
    return done(request, member, f"Audit {audit_id} is cancelled. Its answers stay.", "audits")
