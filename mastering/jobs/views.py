from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django_htmx.http import HttpResponseStopPolling, reswap, trigger_client_event

from mastering.jobs.models import Job
from mastering.jobs.services import cancel_job
from mastering.projects.models import Member, Role
from mastering.projects.pages import back, member_action, member_page


@member_page(Role.CURATOR)
def progress(request: HttpRequest, member: Member, job_id: int) -> HttpResponseBase:
    """Shows a running job to a page that polls.

    Its end changes the whole page, which forms.js draws again.
    """
    job = get_object_or_404(Job, project=member.project, pk=job_id)
    if not job.is_active:
        return trigger_client_event(reswap(HttpResponseStopPolling(), "none"), "job-ended")
    return TemplateResponse(request, "jobs/progress.html", {"job": job})


@member_action(Role.CURATOR)
def cancel(request: HttpRequest, member: Member, job_id: int) -> HttpResponseBase:
    cancel_job(member, get_object_or_404(Job, project=member.project, pk=job_id))
    return back(request)
