from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from mastering.projects.models import Member, Role
from mastering.projects.pages import done, error_shown_in, member_page, posted_file
from mastering.workflow.services.settings import import_settings
from mastering.workflow.subjects import saved_settings


@member_page(Role.MANAGER, subject=saved_settings)
def settings_file(request: HttpRequest, member: Member) -> HttpResponseBase:
    context: dict[str, Any] = {}
    if request.method == "POST":
        with error_shown_in(context):
            import_settings(member, posted_file(request), request.POST.get("confirm", ""))
            message = "The settings are imported. Any stage that is now stale needs running again."
            return done(request, member, message, "overview")
    return TemplateResponse(request, "workflow/settings.html", context)
