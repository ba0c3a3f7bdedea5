from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from mastering.projects.confirmations import confirmation_of
from mastering.projects.models import Member, Role
from mastering.projects.pages import error_shown_in, member_page
from mastering.sources.queries import sources_of
from mastering.workflow.services import sources as services


@member_page(Role.MANAGER)
def remove_source(request: HttpRequest, member: Member, source_id: int) -> HttpResponseBase:
    source = get_object_or_404(sources_of(member.project), pk=source_id)
    context: dict[str, Any] = {"source": source}
    if request.method == "POST":
        with error_shown_in(context):
            services.remove_source(member, source, request.POST.get("confirm", ""))
            return redirect("sources", member.project_id)
    others = sources_of(member.project).exclude(pk=source.pk)
    losses = services.losses_without(source)
    context |= {
        "obstacle": context.get("error") or services.why_source_must_stay(source),
        "in_use": services.why_in_use(source),
        "is_last": source.record_count > 0 and not others.filter(record_count__gt=0).exists(),
        "assignments": services.assignments_about(source),
        "losses": losses,
        "confirmation": confirmation_of(losses),
    }
    return TemplateResponse(request, "workflow/remove_source.html", context)
