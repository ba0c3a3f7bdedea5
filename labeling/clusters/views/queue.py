from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.clusters.inputs import NewApproval
from labeling.clusters.models import Mode
from labeling.clusters.queries.queue import ClusterFilter, Queue, Show, named
from labeling.clusters.queries.review import outcome_of
from labeling.clusters.services.approvals import MOST_AT_ONCE, approve_listed
from labeling.clusters.subjects import listed_clusters
from labeling.clusters.views.steps import offers, undoable
from mastering.blocking.models import PairRun
from mastering.blocking.queries import why_pairs_are_stale
from mastering.entities.models import ClusterRun
from mastering.entities.queries import needs_pairs
from mastering.entities.queries.clusters import Clusters, cluster_count
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.ledger import successor
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import back, member_action, member_page, page_of
from mastering.projects.shapes.forms import InputForm
from mastering.projects.shapes.parsing import parse, parse_posted

_CLUSTERS_A_PAGE = 30


@member_page(Role.VERIFIER, also_shows=[listed_clusters])
def clusters(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    jobs = jobs_to_show(project, Kind.CLUSTER_RUN, Kind.RESOLUTION)
    run = ClusterRun.current(project)
    pair_run = PairRun.current(project)
    context: dict[str, Any] = {
        "run": run,
        "jobs": jobs,
        "is_busy": any(job.is_active for job in jobs),
        "lacks_pairs": needs_pairs(project) and (pair_run is None or why_pairs_are_stale(pair_run)),
    }
    if run:
        context |= _listing(request, member, run) | outcome_of(run)
    return TemplateResponse(request, "clusters/clusters.html", context)


@member_page(Role.VERIFIER)
def first_doubtful(request: HttpRequest, member: Member) -> HttpResponseBase:
    """Starts the review at the most doubtful cluster, or shows the list if none is left."""
    if run := ClusterRun.current(member.project):
        for first in Queue(Clusters(run), ClusterFilter()).listed(Show.DOUBTFUL)[:1]:
            return redirect("cluster", member.project_id, first.entity_id)
    return redirect("clusters", member.project_id)


def _listing(request: HttpRequest, member: Member, run: ClusterRun) -> dict[str, Any]:
    form = InputForm(ClusterFilter, request.GET)
    only = form.value
    queue, show = Queue(Clusters(run), only), only.show or (Show.ALL if only.q else Show.DOUBTFUL)
    lists = {each: queue.listed(each) for each in Show if each is not Show.CHANGED or each is show}
    page = page_of(request, lists[show], _CLUSTERS_A_PAGE)
    return {
        "form": form,
        "show": show,
        "page": page,
        "rows": named(queue.clusters, [*page]),
        "tabs": [(each, len(listed)) for each, listed in lists.items()],
        "became": only.q and not page and successor(queue.clusters, only.q),
        "approved": queue.approved,
        "cluster_count": cluster_count(run),
        "stale": Freshness(run).why_stale,
        "modes": Mode.choices,
        "most_at_once": MOST_AT_ONCE,
        "offers": offers(request, member),
    }


@member_action(Role.VERIFIER, subject=listed_clusters)
@undoable
def approve_all(request: HttpRequest, member: Member) -> HttpResponseBase:
    only = parse(ClusterFilter, request.GET)  # to ignore a faulty field would approve too many
    approved, passed = approve_listed(member, only, parse_posted(request, NewApproval).mode)
    messages.success(request, f"Groups approved: {approved:,}.")
    if passed:
        messages.warning(
            request, f"Left out, because two of their records are distinct: {passed:,}."
        )
    return back(request)
