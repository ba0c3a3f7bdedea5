from django.db import transaction

from labeling.clusters import queries
from labeling.clusters.models import Approval, ApprovedRecord
from mastering.engine.core.errors import InputError
from mastering.entities.queries import Cluster, cluster_or_404, records_of, run_or_404
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit


@transaction.atomic
def approve_cluster(verifier: Member, entity_id: str, seen: str | None = None) -> Cluster:
    """`seen` is the fingerprint of the records that the verifier was shown."""
    verifier.require(Role.VERIFIER)
    project = verifier.project
    project.lock()
    run = run_or_404(project)
    cluster = cluster_or_404(run, entity_id)
    if seen is not None and seen != cluster.fingerprint:
        raise InputError("A new run has changed this cluster, so it was not approved. Look again.")
    if queries.approval_of(project, cluster) is None:
        records = records_of(run, cluster)
        outgrown = set(queries.approvals_holding(project, records).values())
        Approval.objects.filter(pk__in=outgrown).update(in_force=False)
        approval = Approval.objects.create(
            project=project, fingerprint=cluster.fingerprint, user=verifier.user
        )
        ApprovedRecord.objects.bulk_create(
            ApprovedRecord(approval=approval, source=each.source, key=each.id) for each in records
        )
        audit(verifier, "cluster approved", approval=approval.pk, replaces=sorted(outgrown))
    return cluster


@transaction.atomic
def withdraw_approval(verifier: Member, entity_id: str) -> None:
    """Unlock the cluster's records, also where it has grown or split since it was approved."""
    verifier.require(Role.VERIFIER)
    project = verifier.project
    project.lock()
    run = run_or_404(project)
    records = records_of(run, cluster_or_404(run, entity_id))
    if held := set(queries.approvals_holding(project, records).values()):
        Approval.objects.filter(pk__in=held).update(in_force=False)
        audit(verifier, "approval withdrawn", approvals=sorted(held))
