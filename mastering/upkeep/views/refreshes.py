from typing import Any

from django.conf import settings
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.jobs.models import Delivery, Kind, Webhook
from mastering.jobs.queries import jobs_to_show
from mastering.jobs.webhooks import address_of, set_webhook
from mastering.projects.models import Member, Role
from mastering.projects.pages import (
    error_shown_in,
    errors_shown_on,
    member_action,
    member_page,
    page_of,
)
from mastering.projects.shapes.forms import posted_form
from mastering.projects.shapes.parsing import parse_posted
from mastering.sources.connectors.addresses import allowed_places
from mastering.sources.queries import sources_of
from mastering.upkeep.inbox import changed_clusters
from mastering.upkeep.inputs import FeedSettings, NewRefresh, WebhookTarget, posted_columns
from mastering.upkeep.models import Refresh
from mastering.upkeep.rechecks import open_rechecks
from mastering.upkeep.services.feeds import feed_of, fetch_now, refresh_as_asked, set_feed
from mastering.upkeep.services.refreshes import (
    confirm_refresh,
    discard_refresh,
)
from mastering.upkeep.subjects import saved_feed, saved_webhook

_A_PAGE = 20


@member_page(Role.MANAGER)
def refreshes(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    form = posted_form(request, NewRefresh)
    form.fields["file"].required = True  # fetching has buttons of its own
    if form.is_valid():
        with errors_shown_on(form):
            refresh_as_asked(member, form.value)
            return redirect("refreshes", project.pk)
    jobs = [each for each in jobs_to_show(project, Kind.REFRESH) if each.is_active]
    sources, run = sources_of(project), ClusterRun.current(project)
    form.offer("source", {each.name: each.name for each in sources})
    listed = Refresh.objects.filter(source__project=project).select_related("job", "source")
    context = {
        "form": form,
        "feeds": [*map(feed_of, sources)],
        "jobs": jobs,
        "page": page_of(request, listed.order_by("-pk"), _A_PAGE),
        "in_inbox": open_rechecks(project).count()
        + (len(changed_clusters(Clusters(run))) if run else 0),
    }
    return TemplateResponse(request, "upkeep/refreshes.html", context)


@member_action(Role.MANAGER)
def confirm(request: HttpRequest, member: Member, refresh_job_id: int) -> HttpResponseBase:
    confirm_refresh(member, refresh_job_id, posted_columns(request.POST))
    return redirect("refreshes", member.project_id)


@member_action(Role.MANAGER)
def discard(request: HttpRequest, member: Member, refresh_job_id: int) -> HttpResponseBase:
    discard_refresh(member, refresh_job_id)
    return redirect("refreshes", member.project_id)


@member_action(Role.MANAGER)
def fetch(request: HttpRequest, member: Member, source_id: int) -> HttpResponseBase:
    fetch_now(member, get_object_or_404(sources_of(member.project), pk=source_id))
    return redirect("refreshes", member.project_id)


@member_page(Role.MANAGER, subject=saved_feed)
def feed(request: HttpRequest, member: Member, source_id: int) -> HttpResponseBase:
    source = get_object_or_404(sources_of(member.project), pk=source_id)
    form = posted_form(request, FeedSettings, initial=model_to_dict(feed_of(source)))
    if form.is_valid():
        with errors_shown_on(form):
            set_feed(member, source, **vars(form.value))
            return redirect("refreshes", member.project_id)
    allowed = {"folders": settings.WATCHED_FOLDERS, "places": allowed_places()}
    return TemplateResponse(
        request, "upkeep/feed.html", {"source": source, "form": form, **allowed}
    )


@member_page(Role.MANAGER, subject=saved_webhook)
def webhook(request: HttpRequest, member: Member) -> HttpResponseBase:
    context: dict[str, Any] = {"targets": settings.WEBHOOK_TARGETS}
    if request.method == "POST":
        with error_shown_in(context):
            context["url"] = request.POST.get("url", "")
            context["secret"] = set_webhook(member, parse_posted(request, WebhookTarget).url)
    saved = Webhook.objects.filter(project=member.project).first()
    context.setdefault("url", address_of(saved))
    context["deliveries"] = Delivery.objects.filter(webhook=saved).order_by("-pk")[:_A_PAGE]
    status = 201 if "secret" in context else 200
    return TemplateResponse(request, "upkeep/webhook.html", context, status=status)
