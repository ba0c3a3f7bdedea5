from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.clusters import queries, services
from labeling.clusters.forms import ClusterFilter
from labeling.clusters.queries import Show
from labeling.pairs.queries import labels_since
from mastering.blocking.models import PairRun
from mastering.entities.models import ClusterRun
from mastering.entities.queries import Cluster, cluster_or_404, records_of, run_or_404
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page
from mastering.sources.queries.records import RecordValues, record_values

_CLUSTERS_A_PAGE = 30
_RECORDS_A_PAGE = 50


@member_page(Role.VERIFIER)
def clusters(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    run, pair_run = ClusterRun.current(project), PairRun.current(project)
    jobs = jobs_to_show(project, Kind.CLUSTER_RUN)
    context: dict[str, Any] = {
        "run": run,
        "pair_run": pair_run,
        "jobs": jobs,
        "is_busy": any(job.is_active for job in jobs),
    }
    if run:
        show, text = ClusterFilter(request.GET).chosen(Show.TO_APPROVE)
        listed: Any = queries.cluster_list(run, show, text)
        context |= {
            "page": Paginator(listed, _CLUSTERS_A_PAGE).get_page(request.GET.get("page")),
            "show": show,
            "text": text,
            "tabs": [(each, len(queries.cluster_list(run, each, text))) for each in Show],
            "approved": set(queries.approved_fingerprints(project)),
            "new_labels": labels_since(project, run.last_label),
        }
    return TemplateResponse(request, "clusters/clusters.html", context)


@member_page(Role.VERIFIER)
def cluster(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    project = member.project
    run = run_or_404(project)
    shown = cluster_or_404(run, entity_id)
    refs = records_of(run, shown)
    page = Paginator(refs, _RECORDS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "cluster": shown,
        "first": refs[0],
        "page": page,
        "lines": list(_aligned(record_values(project, list(page)))),
        "approval": queries.approval_of(project, shown),
        "locked": queries.approvals_holding(project, refs),
        "following": _following(run, shown),
    }
    return TemplateResponse(request, "clusters/cluster.html", context)


@member_action(Role.VERIFIER)
def approve(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    approved = services.approve_cluster(member, entity_id, request.POST.get("fingerprint", ""))
    messages.success(request, f"{entity_id} is approved.")
    if following := _following(run_or_404(member.project), approved):
        return redirect("cluster", member.project_id, following.entity_id)
    return redirect("clusters", member.project_id)


@member_action(Role.VERIFIER)
def withdraw(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    services.withdraw_approval(member, entity_id)
    messages.success(request, "The approval is withdrawn. The next run may move these records.")
    return redirect("cluster", member.project_id, entity_id)


def _following(run: ClusterRun, cluster: Cluster) -> Cluster | None:
    return queries.cluster_list(run, Show.TO_APPROVE).after(cluster)


def _aligned(records: list[RecordValues]) -> Iterator[tuple[str, str, list[str]]]:
    """Each attribute that has a value, whether the records agree on it, and their values."""
    for attribute in records[0].values:
        values = [record.values[attribute] for record in records]
        filled = [value.casefold() for value in values if value]
        if len(filled) > 1:
            yield attribute, "same" if len(set(filled)) == 1 else "different", values
        elif filled:
            yield attribute, "missing", values
