import json
from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from labeling.clusters import queries
from labeling.clusters.inputs import NewApproval, PageEdit
from labeling.clusters.models import Edit, Mode
from labeling.clusters.queries.confidence import confidence_in
from labeling.clusters.queries.queue import ClusterFilter, Queue, Show
from labeling.clusters.queries.rows import ClusterTable
from labeling.clusters.queries.surroundings import Neighbour, Surroundings
from labeling.clusters.services import approvals, edits
from labeling.clusters.subjects import shown_cluster
from labeling.clusters.views.steps import offers, undoable
from labeling.pairs.queries.review import PairState, with_records
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef
from mastering.engine.survivorship.rules import Survivorship
from mastering.entities.queries import ledger, run_or_404
from mastering.entities.queries.clusters import Cluster, ClusterList, Clusters
from mastering.entities.queries.golden import golden_lines
from mastering.entities.queries.names import names_of
from mastering.entities.queries.overrides import placed_overrides
from mastering.entities.subjects import shown_overrides
from mastering.entities.views.ids import absent_id
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page, page_of
from mastering.projects.shapes.forms import InputForm
from mastering.projects.shapes.parsing import parse_posted

_ROWS_A_PAGE = 50
_MOST_IN_A_GRAPH = 24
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
    try:
        lines = golden_lines(clusters, [entity_id])[entity_id]
    except InputError as fault:
        messages.warning(request, f"The golden record below ignores your rules for it: {fault}")
        lines = golden_lines(clusters, [entity_id], Survivorship())[entity_id]
    table = ClusterTable(lines, clusters.run.records_as_named_now.schema)
    is_folded = "unfolded" not in request.GET
    rows = table.rows(confidence_in(clusters, [entity_id]), folded=is_folded)
    page, around = page_of(request, rows, _ROWS_A_PAGE), Surroundings(clusters, records)
    row_of = {ref: row for row, ref in records.items()}
    approval, waiting = queries.approval_of(project, shown), _waiting(request, clusters)
    overrides = {x.override.attribute: x for x in placed_overrides(clusters) if x.cluster == shown}
    context = {
        "cluster": shown,
        "name": names_of(clusters, [entity_id])[entity_id],
        "page": page,
        "table": table,
        "rows": [(row, json.dumps(row.first), table.cells(row.first)) for row in page],
        "is_folded": is_folded,
        "weakest": json.dumps(rows[0].first) if rows[1:] and not approval else "",
        "lines": [(line, overrides.get(line.attribute)) for line in lines],
        "graph": around.graph([row_of[row.first] for row in page[:_MOST_IN_A_GRAPH]]),
        "neighbours": _named(clusters, around.neighbours()),
        "approval": approval,
        "locked": queries.approvals_holding(project, records.values()),
        "modes": Mode.choices,
        "following": waiting.after(shown),
        "left": len(waiting),
        "show": _filter(request).waiting(Show.DOUBTFUL),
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
    return _go_on(request, member, approved)


@member_action(Role.VERIFIER, subject=shown_cluster)
@undoable
def withdraw(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    approvals.withdraw_approval(member, entity_id)
    messages.success(request, "The approval is withdrawn. The next update may move these records.")
    return _go_to(request, member, entity_id)


@member_action(Role.VERIFIER, subject=shown_cluster)
@undoable
def edit(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    try:
        asked = parse_posted(request, PageEdit)
        clusters = Clusters(run_or_404(member.project))
        shown = clusters.named([entity_id]).get(entity_id)
        leaving = asked.leaving
        if shown and leaving and asked.folded:
            leaving = _unfolded(clusters, entity_id, leaving)
        made = _make_edit(member, entity_id, leaving, asked)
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
    if shown and asked.weakest and len(next(iter(made.after.values()))) == 1:
        return _go_on(request, member, shown, made.after)  # nothing is left to approve
    return _go_to(request, member, next(iter(made.after)))


def _unfolded(clusters: Clusters, entity_id: str, refs: list[RecordRef]) -> list[RecordRef]:
    lines = golden_lines(clusters, [entity_id], Survivorship())[entity_id]
    return [*ClusterTable(lines, clusters.run.records_as_named_now.schema).with_their_folds(refs)]


def _make_edit(
    member: Member, entity_id: str, leaving: list[RecordRef] | None, asked: PageEdit
) -> Edit:
    replace = asked.replace or False
    if asked.destination is None:
        return edits.split_cluster(member, entity_id, leaving or (), None, replace)
    target, target_seen = asked.destination
    return edits.move_records(member, entity_id, leaving, target, None, target_seen, replace)


def _named(clusters: Clusters, neighbours: list[Neighbour]) -> list[tuple[Neighbour, str, str]]:
    """Gives each neighbour with its name, and with what its buttons send."""
    names = names_of(clusters, [each.cluster.entity_id for each in neighbours])
    return [
        (x, names[x.cluster.entity_id], json.dumps([x.cluster.entity_id, x.cluster.fingerprint]))
        for x in neighbours
    ]


def _filter(request: HttpRequest) -> ClusterFilter:
    """Reads the list's filter, which travels in the address."""
    return InputForm(ClusterFilter, request.GET).value


def _waiting(request: HttpRequest, clusters: Clusters) -> ClusterList:
    only = _filter(request)
    return Queue(clusters, only).listed(only.waiting(Show.DOUBTFUL))


def _go_on(
    request: HttpRequest, member: Member, settled: Cluster, its_parts: Iterable[str] = ()
) -> HttpResponseBase:
    """Leads to the next cluster of the list that is being worked through, or back to that list."""
    if following := _waiting(request, Clusters(run_or_404(member.project))).after(
        settled, its_parts
    ):
        return _go_to(request, member, following.entity_id)
    if _filter(request).show is Show.CHANGED:
        return redirect("inbox", member.project_id)
    return redirect(reverse("clusters", args=[member.project_id], query=_kept(request)))


def _go_to(request: HttpRequest, member: Member, entity_id: str) -> HttpResponseBase:
    return redirect(reverse("cluster", args=[member.project_id, entity_id], query=_kept(request)))


def _kept(request: HttpRequest) -> dict[str, str]:
    return {name: str(x) for name, x in request.GET.items() if name not in ("page", "unfolded")}
