"""Every write: the role check, the transaction and the audit row."""

from labeling.clusters import queries
from mastering.engine.core.errors import InputError, quoted
from mastering.entities.queries.clusters import Cluster, Clusters


class ChangedError(InputError):
    """What the verifier was looking at is no longer so."""


def cluster_as_seen(clusters: Clusters, entity_id: str, seen: str | None) -> Cluster:
    """`seen` is the fingerprint of the records that the verifier was shown."""
    if seen is None:
        return clusters.get_or_404(entity_id)
    cluster = clusters.named([entity_id]).get(entity_id)
    if cluster and cluster.fingerprint == seen:
        return cluster
    run = clusters.run
    since = queries.edits(run.project).filter(entity_ids__contains=[entity_id]).exclude(before={})
    edit = since.filter(created_at__gt=run.created_at).first()
    who = (edit.undone_by or edit.user).username if edit else "A new run"
    raise ChangedError(
        f"{who} has changed {quoted(entity_id)} since you opened it, so nothing was done. "
        "Look again."
    )
