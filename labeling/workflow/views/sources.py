from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from labeling.workflow.services import sources as services
from mastering.engine.core.errors import InputError
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_page
from mastering.sources.queries import sources_of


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
