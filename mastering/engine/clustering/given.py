"""Rebuilds the clusters that records are known to have, so that later stages can work on them.

They are partitioned as a run's are: each with the pairs and the clusters that it bears on.
"""

from collections.abc import Sequence

import pyarrow as pa

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import links_between_equal
from mastering.engine.clustering.cluster import Clustering
from mastering.engine.clustering.related import Related, Relationships
from mastering.engine.clustering.stage import (
    Clusters,
    Components,
    Scores,
    _by_component,
    _with_leaders,
)
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.hashes import hashes
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import Records
from mastering.engine.core.schema import KEY_TAGS
from mastering.engine.core.values import codes_of


def given_clusters(
    records: Dataset[Records],
    ids: Dataset[pa.Array],
    scores: Scores,
    decisions: Decisions,
    rule_links: Sequence[Partitions[Pairs]],
    kept_apart: Relationships | None,
) -> Clusters:
    """Takes the records with one id for a cluster, whatever the scores and the decisions say."""
    alike = links_between_equal(
        ids.map_with_rows(lambda x, own: Entries(x, hashes(own))).partitions
    )
    grouping = _by_component(records, scores, decisions, [*rule_links, alike])
    keys = records.schema.tagged(*KEY_TAGS)
    members = grouping.gather(records.map(lambda own: own.keeping(keys)))
    if scores.leader_of:
        members = zip_with(_with_leaders, members, grouping.rows, grouping.gather(scores.leader_of))

    def rebuilt(
        rows: Ints,
        own: Records,
        entity_of: pa.Array,
        scored: Scored,
        related: Related | None,
        *links: Pairs,
    ) -> Components:
        constraints, given = decisions.within(own).among(own), Clustering(codes_of(entity_of), [])
        return Components(rows, own, scored, Scored.none(), links, constraints, related, given)

    components = zip_with(
        rebuilt,
        grouping.rows,
        members,
        grouping.gather(ids),
        grouping.pairs_within(scores.scored),
        kept_apart.within_each(grouping) if kept_apart else grouping.rows.map(lambda _: None),
        *map(grouping.pairs_within, rule_links),
    )
    return Clusters(scores, rule_links, grouping, components.persist())
