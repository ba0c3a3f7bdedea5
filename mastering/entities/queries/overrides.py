"""Gives the golden values that verifiers have set, and the entity that each is with now."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import QuerySet
from msgspec.structs import replace

from mastering.engine.core import decisions
from mastering.entities.models import Override
from mastering.entities.queries.clusters import Cluster, Clusters
from mastering.projects.models import Project


def overrides(project: Project) -> QuerySet[Override]:
    return Override.objects.filter(project=project, in_force=True).order_by("pk")


class PlacedOverride(NamedTuple):
    override: Override
    cluster: Cluster
    is_outranked: bool
    """A merge has brought it together with a later one, which gives the value."""

    @property
    def is_flagged(self) -> bool:
        """Tells whether its entity has split or merged since."""
        return self.override.fingerprint != self.cluster.fingerprint

    @property
    def decision(self) -> decisions.Override:
        """Gives it on one record of its cluster, so that the engine puts it nowhere else."""
        return decisions.Override(
            (self.cluster.first,), self.override.attribute, self.override.value
        )


def placed_overrides(clusters: Clusters) -> list[PlacedOverride]:
    """Finds each override's cluster, the earliest first.

    One whose entity and records are all gone is left out.
    """
    given = list(overrides(clusters.run.project).select_related("user"))
    cluster_of = _clusters_of(clusters, given) if given else {}
    latest = {(cluster.entity_id, each.attribute): each for each, cluster in cluster_of.items()}
    return [
        PlacedOverride(each, cluster, latest[cluster.entity_id, each.attribute] != each)
        for each, cluster in cluster_of.items()
    ]


def overrides_to_export(clusters: Clusters) -> list[decisions.Override]:
    """Gives each override its entity's present records, as a file of decisions has no ids."""
    placed = placed_overrides(clusters)
    entity_at = clusters.rows_of({each.cluster.entity_id for each in placed})
    records = defaultdict(list)
    for row, ref in clusters.run.records.refs_at(entity_at).items():
        records[entity_at[row]].append(ref)
    return [replace(x.decision, records=tuple(records[x.cluster.entity_id])) for x in placed]


def _clusters_of(clusters: Clusters, given: Collection[Override]) -> dict[Override, Cluster]:
    """Gives each its own entity while that lives, or else the one with most of its records."""
    entity_of = clusters.entities_of(ref for each in given for ref in each.refs)
    living = clusters.named({*entity_of.values(), *(each.entity_id for each in given)})
    cluster_of = {}
    for each in given:
        holders = Counter(entity_of[ref] for ref in each.refs if ref in entity_of)
        # An id that was adopted from another system may be spelt as one of ours was.
        may_be_another = clusters.run.ids_adopted_from != each.ids_adopted_from
        if each.entity_id in living and not may_be_another:
            cluster_of[each] = living[each.entity_id]
        elif holders:
            cluster_of[each] = living[holders.most_common(1)[0][0]]
    return cluster_of
