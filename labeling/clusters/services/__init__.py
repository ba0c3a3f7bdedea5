"""Every write: the role check, the transaction and the audit row."""

from labeling.clusters.subjects import records_state
from mastering.entities.queries.clusters import Cluster, Clusters


def cluster_as_seen(clusters: Clusters, entity_id: str, seen: str | None) -> Cluster:
    """`seen` is the fingerprint of the records that the verifier was shown."""
    cluster = clusters.named([entity_id]).get(entity_id)
    records_state(clusters, entity_id, cluster.fingerprint if cluster else None).require_part(seen)
    return cluster or clusters.get_or_404(entity_id)
