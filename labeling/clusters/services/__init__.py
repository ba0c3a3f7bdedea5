"""Makes every write, with its role check, its transaction and its audit row."""

from labeling.clusters.subjects import records_state
from mastering.entities.queries.clusters import Cluster, Clusters


def cluster_as_seen(clusters: Clusters, entity_id: str, seen: str | None) -> Cluster:
    """Gives a cluster, unless its records differ from the fingerprint that the verifier saw."""
    cluster = clusters.named([entity_id]).get(entity_id)
    records_state(clusters, entity_id, cluster.fingerprint if cluster else None).require_part(seen)
    return cluster or clusters.get_or_404(entity_id)
