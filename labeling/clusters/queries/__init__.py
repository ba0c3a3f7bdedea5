"""Reads approvals, edits, and all of a project's decisions as the engine takes them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from django.db.models import Max, Q, QuerySet

from labeling.clusters.models import Approval, ApprovedRecord, Edit, Mode
from labeling.pairs.models import Label
from labeling.pairs.queries import binding, labels, signature_of, signatures_of, verdicts_of
from mastering.engine.core.decisions import PAIR_COLUMNS, Decisions, Verdict
from mastering.engine.core.records import RecordRef
from mastering.engine.reading.labels import LABEL_COLUMNS
from mastering.entities.queries.clusters import Cluster
from mastering.projects.fingerprints import DecisionDigests, RowsDigest, digest
from mastering.projects.models import Member, Project


def approvals(project: Project) -> QuerySet[Approval]:
    return Approval.objects.filter(project=project, in_force=True)


def approval_of(project: Project, cluster: Cluster) -> Approval | None:
    return approvals(project).filter(fingerprint=cluster.fingerprint).first()


def approvals_holding(project: Project, refs: Collection[RecordRef]) -> dict[RecordRef, Approval]:
    """Gives the approval of each of the records that has one."""
    held = ApprovedRecord.objects.filter(
        approval__project=project, approval__in_force=True, key__in={ref.id for ref in refs}
    ).select_related("approval__user")
    found = {RecordRef(each.source, each.key): each.approval for each in held}
    return {ref: found[ref] for ref in refs if ref in found}


def approved_records(chosen: QuerySet[Approval]) -> dict[int, list[RecordRef]]:
    records = defaultdict(list)
    rows = ApprovedRecord.objects.filter(approval__in=chosen).order_by("pk")
    for approval, source, key in rows.values_list("approval", "source", "key"):
        records[approval].append(RecordRef(source, key))
    return records


def labels_among(project: Project, refs: Collection[RecordRef]) -> list[Label]:
    ids, wanted = {ref.id for ref in refs}, set(refs)
    near = binding(project).filter(left_id__in=ids, right_id__in=ids).select_related("user")
    return [label for label in near if wanted.issuperset(label.pair)]


def edits(project: Project) -> QuerySet[Edit]:
    """Gives the project's edits, the newest first."""
    related = Edit.objects.select_related("user", "undone_by")
    return related.filter(project=project).order_by("-pk")


def last_edit_by(member: Member) -> Edit | None:
    return edits(member.project).filter(user=member.user, undone_by=None).first()


def decisions_of(project: Project) -> Decisions:
    return Decisions(
        verdicts=verdicts_of(labels(project)),
        locks=[*approved_records(approvals(project).exclude(mode=Mode.MOVABLE)).values()],
        movable=[*approved_records(approvals(project).filter(mode=Mode.MOVABLE)).values()],
        implied=verdicts_of(binding(project).filter(trains=False)),
    )


def signed_decisions(project: Project) -> Decisions:
    """Gives the decisions with who made each, when, and with what note."""
    records = approved_records(approvals(project))
    signatures = {
        tuple(sorted(records[approval])): signature_of(username, made_at)
        for approval, username, made_at in approvals(project).values_list(
            "pk", "user__username", "created_at"
        )
        if approval in records
    }
    return replace(decisions_of(project), signatures=signatures | signatures_of(binding(project)))


def digests_of(project: Project) -> DecisionDigests:
    """Digests the decisions.

    Call it before reading them: one that comes in between then leaves the run stale.
    """
    labelled = binding(project).aggregate(
        all=RowsDigest(*LABEL_COLUMNS, "trains"),
        matches=RowsDigest(*PAIR_COLUMNS, filter=Q(verdict=Verdict.MATCH, trains=True)),
        last=Max("pk", default=0),
    )
    approved = approvals(project).aggregate(all=RowsDigest("fingerprint", Q(mode=Mode.MOVABLE)))
    sums = labelled["all"], labelled["matches"], approved["all"]
    labels, matches, locks = map(digest, sums)
    return DecisionDigests(labels, matches, locks, labelled["last"])
