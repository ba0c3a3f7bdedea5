from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet, TextChoices

from labeling.clusters.models import Approval, ApprovedRecord
from mastering.engine.core.records import RecordRef
from mastering.entities.models import ClusterRun
from mastering.entities.queries import Cluster, ClusterList
from mastering.projects.models import Project


class Show(TextChoices):
    TO_APPROVE = "to-approve", "To approve"
    APPROVED = "approved", "Approved"
    SINGLE = "single", "Single records"
    ALL = "all", "All"


def approvals(project: Project) -> QuerySet[Approval]:
    return Approval.objects.filter(project=project, in_force=True)


def approval_of(project: Project, cluster: Cluster) -> Approval | None:
    return approvals(project).filter(fingerprint=cluster.fingerprint).first()


def approved_fingerprints(project: Project) -> list[str]:
    return list(approvals(project).values_list("fingerprint", flat=True))


def approvals_holding(project: Project, records: Sequence[RecordRef]) -> dict[RecordRef, int]:
    """For each of these records that is locked, the id of its approval."""
    held = ApprovedRecord.objects.filter(
        approval__in=approvals(project), key__in=[record.id for record in records]
    )
    found = {RecordRef(each.source, each.key): each.approval_id for each in held}
    return {record: found[record] for record in records if record in found}


def locks(project: Project) -> list[list[RecordRef]]:
    locked = defaultdict(list)
    for each in ApprovedRecord.objects.filter(approval__in=approvals(project)):
        locked[each.approval_id].append(RecordRef(each.source, each.key))
    return list(locked.values())


def cluster_list(run: ClusterRun, show: str, containing: str = "") -> ClusterList:
    everything = ClusterList(run, containing=containing)
    match show:
        case Show.TO_APPROVE:
            return replace(everything, smallest=2, excluding=approved_fingerprints(run.project))
        case Show.APPROVED:
            return replace(everything, only=approved_fingerprints(run.project))
        case Show.SINGLE:
            return replace(everything, largest=1)
    return everything
