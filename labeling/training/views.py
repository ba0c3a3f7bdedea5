from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.training import services
from labeling.training.queries import audit_states
from mastering.projects.models import Member, Role
from mastering.projects.pages import errors_shown_on, member_page


class AuditForm(forms.Form):
    size = forms.IntegerField(
        label="Pairs in the sample",
        min_value=services.SMALLEST_SAMPLE,
        max_value=services.LARGEST_SAMPLE,
        initial=services.USUAL_SAMPLE,
    )


@member_page(Role.MANAGER)
def audits(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = AuditForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_shown_on(form):
            services.start_audit(member, form.cleaned_data["size"])
            return redirect("audits", member.project_id)
    context = {"form": form, "states": audit_states(member.project)}
    return TemplateResponse(request, "training/audits.html", context)
