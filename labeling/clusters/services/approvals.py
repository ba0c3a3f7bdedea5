from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction

from labeling.clusters import queries
from labeling.clusters.models import Approval, ApprovedRecord, Edit, Mode
from labeling.clusters.queries.queue import ClusterFilter, Queue, Show
from labeling.clusters.services import cluster_as_seen
from labeling.pairs.services.waking import wake_learner
from mastering.engine.clustering.risks import Flag
from mastering.engine.core.decisions import Verdict
from mastering.engine.core.errors import InputError
from mastering.entities.queries.clusters import Cluster, Clusters
from mastering.entities.services.regrouping import clusters_to_change
from mastering.projects.models import Member
from mastering.projects.services.audit import audit

MOST_AT_ONCE = 20_000


@transaction.atomic
def approve_cluster(
    verifier: Member, entity_id: str, mode: Mode = Mode.LOCK, seen: str | None = None
) -> Cluster:
    clusters = clusters_to_change(verifier)
    cluster = cluster_as_seen(clusters, entity_id, seen)
    earlier = queries.approval_of(verifier.project, cluster)
    is_same = earlier and (earlier.mode, earlier.was_doubted) == (mode, _is_doubted(cluster))
    if not is_same and not _approve(verifier, clusters, [cluster], mode):
        raise InputError(
            "Two of its records are verified as distinct, so it was not approved. "
            "Split one of them off, or change that label."
        )
    return cluster


@transaction.atomic
def approve_listed(verifier: Member, only: ClusterFilter, mode: Mode) -> tuple[int, int]:
    """Returns how many were approved, and how many were passed over for a distinct inside."""
    clusters = clusters_to_change(verifier)
    listed = Queue(clusters, only).listed(only.waiting(Show.TO_APPROVE))[: MOST_AT_ONCE + 1]
    if len(listed) > MOST_AT_ONCE:
        raise InputError(f"Narrow the filter: {MOST_AT_ONCE:,} can be approved at once.")
    approved = _approve(verifier, clusters, listed, mode)
    return approved, len(listed) - approved


@transaction.atomic
def withdraw_approval(verifier: Member, entity_id: str) -> None:
    """Unlocks the cluster's records, also where it has grown or split since it was approved."""
    clusters = clusters_to_change(verifier)
    clusters.get_or_404(entity_id)
    held = queries.approvals_holding(verifier.project, clusters.records_of(entity_id).values())
    if held:
        ended = sorted({approval.pk for approval in held.values()})
        Approval.objects.filter(pk__in=ended).update(in_force=False)
        _note(verifier, f"withdrew the approval of {entity_id}", [entity_id], [], ended)


def _approve(verifier: Member, clusters: Clusters, chosen: Sequence[Cluster], mode: Mode) -> int:
    project = verifier.project
    members = clusters.rows_of(each.entity_id for each in chosen)
    entity_of = {ref: members[row] for row, ref in clusters.run.records.refs_at(members).items()}
    records = defaultdict(list)
    for ref, entity_id in entity_of.items():
        records[entity_id].append(ref)
    for label in queries.labels_among(project, entity_of):
        left, right = (entity_of[ref] for ref in label.pair)
        if label.verdict == Verdict.DISTINCT and left == right:
            records.pop(left, None)
    chosen = [each for each in chosen if each.entity_id in records]
    if not chosen:
        return 0
    held = queries.approvals_holding(project, [ref for each in records.values() for ref in each])
    outgrown = sorted({approval.pk for approval in held.values()})
    Approval.objects.filter(pk__in=outgrown).update(in_force=False)
    made = Approval.objects.bulk_create(
        Approval(
            project=project,
            fingerprint=each.fingerprint,
            mode=mode,
            was_doubted=_is_doubted(each),
            user=verifier.user,
        )
        for each in chosen
    )
    ApprovedRecord.objects.bulk_create(
        ApprovedRecord(approval=approval, source=ref.source, key=ref.id)
        for approval, each in zip(made, chosen, strict=True)
        for ref in records[each.entity_id]
    )
    what = chosen[0].entity_id if len(chosen) == 1 else f"{len(chosen):,} groups"
    _note(verifier, f"approved {what}", [*records], [each.pk for each in made], outgrown)
    return len(made)


def _is_doubted(cluster: Cluster) -> bool:
    return Flag.MODEL_WOULD_MOVE_A_RECORD in Flag(cluster.flags)


def _note(
    verifier: Member, summary: str, entity_ids: list[str], made: list[int], ended: list[int]
) -> None:
    edit = Edit.objects.create(
        project=verifier.project,
        user=verifier.user,
        summary=summary,
        entity_ids=entity_ids,
        approvals_made=made,
        approvals_ended=ended,
    )
    audit(verifier, "approvals changed", edit=edit.pk, made=len(made), ended=len(ended))
    wake_learner(verifier.project)
