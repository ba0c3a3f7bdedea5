import json

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from labeling.clusters import queries
from labeling.clusters.inputs import NewApproval, ticked_records
from labeling.clusters.models import Edit, Mode
from labeling.clusters.queries.queue import ClusterFilter, Queue, Show
from labeling.clusters.queries.surroundings import Surroundings
from labeling.clusters.services import approvals, edits
from labeling.clusters.subjects import shown_cluster
from labeling.clusters.views.steps import offers, undoable
from labeling.pairs.queries.review import PairState, with_records
from mastering.engine.core.errors import InputError
from mastering.engine.survivorship.rules import Survivorship
from mastering.entities.queries import ledger, run_or_404
from mastering.entities.queries.clusters import Cluster, Clusters
from mastering.entities.queries.golden import golden_lines
from mastering.entities.queries.overrides import placed_overrides
from mastering.entities.subjects import shown_overrides
from mastering.entities.views.ids import absent_id
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page, page_of
from mastering.projects.shapes.forms import InputForm
from mastering.projects.shapes.parsing import parse_posted

_RECORDS_A_PAGE = 24
_LISTED = 20


@member_page(Role.VERIFIER, also_shows=[shown_cluster, shown_overrides])
def cluster(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    project = member.project
    clusters = Clusters(run_or_404(project))
    shown = ledger.successor(clusters, entity_id)
    if shown is None or ledger.is_restored(clusters, entity_id):
        return absent_id(request, clusters, entity_id)
    if shown.entity_id != entity_id:
        messages.info(request, f"{entity_id} is now part of {shown.entity_id}.")
        return _go_to(request, member, shown.entity_id)
    records = clusters.records_of(entity_id)
    page = page_of(request, [*records], _RECORDS_A_PAGE)
    refs, around = [records[row] for row in page], Surroundings(clusters, records)
    try:
        lines = golden_lines(clusters, [entity_id])[entity_id]
    except InputError as fault:
        messages.warning(request, f"The golden values here follow no rules: {fault}")
        lines = golden_lines(clusters, [entity_id], Survivorship())[entity_id]
    approval = queries.approval_of(project, shown)
    overrides = {x.override.attribute: x for x in placed_overrides(clusters) if x.cluster == shown}
    context = {
        "cluster": shown,
        "page": page,
        "records": [(ref, json.dumps(ref)) for ref in refs],
        "lines": [
            (line, overrides.get(line.attribute), [(ref, line.written[ref]) for ref in refs])
            for line in lines
        ],
        "graph": around.graph([*page]),
        "neighbours": around.neighbours(),
        "approval": approval,
        "locked": queries.approvals_holding(project, records.values()),
        "modes": Mode.choices,
        "following": _following(request, clusters, shown),
        "offers": offers(request, member),
        "edits": queries.edits(project).filter(entity_ids__contains=[entity_id])[:_LISTED],
        "history": ledger.history(project, entity_id)[::-1][:_LISTED],
    }
    return TemplateResponse(request, "clusters/cluster.html", context)


@member_action(Role.VERIFIER, subject=shown_cluster)
@undoable
def approve(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    approved = approvals.approve_cluster(member, entity_id, parse_posted(request, NewApproval).mode)
    messages.success(request, f"{entity_id} is approved.")
    if following := _following(request, Clusters(run_or_404(member.project)), approved):
        return _go_to(request, member, following.entity_id)
    return redirect("clusters", member.project_id)


@member_action(Role.VERIFIER, subject=shown_cluster)
@undoable
def withdraw(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    approvals.withdraw_approval(member, entity_id)
    messages.success(request, "The approval is withdrawn. The next run may move these records.")
    return _go_to(request, member, entity_id)


@member_action(Role.VERIFIER, subject=shown_cluster)
@undoable
def edit(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    try:
        made = _posted_edit(request, member, entity_id)
    except edits.ConflictError as refusal:
        fields = {name: values for name, values in request.POST.lists() if name != "replace"}
        posted = [(name, x) for name, values in fields.items() for x in values]
        labels = refusal.conflicts.labels[:_LISTED]
        states = [PairState(each.pair, [], each) for each in labels]
        context = {
            "entity_id": entity_id,
            "summary": refusal.summary,
            "approvals": refusal.conflicts.approvals,
            "states": with_records(member.project, states),
            "unlisted": len(refusal.conflicts.labels) - len(labels),
            "posted": posted,
            "version": refusal.conflicts.version,
        }
        return TemplateResponse(request, "clusters/conflicts.html", context, status=409)
    except InputError as refusal:  # not back: the page of conflicts has no address to go back to
        messages.error(request, str(refusal))
        return _go_to(request, member, entity_id)
    new = [each for each in made.after if each not in made.before]
    messages.success(request, " ".join([f"You {made.summary}.", *(f"{x} is new." for x in new)]))
    return _go_to(request, member, next(iter(made.after)))


def _posted_edit(request: HttpRequest, member: Member, entity_id: str) -> Edit:
    """A button's value is the action, then the other cluster and its fingerprint if it has one."""
    posted = request.POST
    replace = posted.get("replace", False)
    action, target, target_seen, *_ = [*posted.get("action", "").split(), None, None, None]
    if action == "split":
        return edits.split_cluster(member, entity_id, ticked_records(posted), None, replace)
    if action not in ("move", "merge"):
        raise InputError("Choose split, move or merge.")
    records = ticked_records(posted) if action == "move" else None
    target = target or posted.get("target", "").strip()
    return edits.move_records(member, entity_id, records, target, None, target_seen, replace)


def _following(request: HttpRequest, clusters: Clusters, cluster: Cluster) -> Cluster | None:
    """The queue's filter travels in the address."""
    only = InputForm(ClusterFilter, request.GET).value
    return Queue(clusters, only).listed(Show.TO_APPROVE).after(cluster)


def _go_to(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    kept = {name: value for name, value in request.GET.items() if name != "page"}
    return redirect(reverse("cluster", args=[member.project_id, entity_id], query=kept))
