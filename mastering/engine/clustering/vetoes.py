"""Tells what keeps finished clusters apart, by the same checks that clustering makes."""

from dataclasses import replace

import numpy as np

from mastering.engine.clustering.groups import Groups, Obstacle
from mastering.engine.clustering.related import Related
from mastering.engine.core.arrays import Ints, Mask, places_within
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records


def vetoes_between(
    records: Records,
    pairs: Pairs,
    cluster_of: Ints,
    constraints: Constraints,
    related: Related | None = None,
) -> dict[Obstacle, Mask]:
    """For each obstacle, strongest first, tells which pairs' clusters it keeps from merging."""
    if related:
        between = Pairs.of(cluster_of[pairs.left], cluster_of[pairs.right])
        linked = between.components(int(cluster_of.max()) + 1)[cluster_of]
        constraints = replace(constraints, related=related.within(linked))
    groups = Groups(records, constraints)
    rows = np.flatnonzero(np.isin(cluster_of, cluster_of[pairs.rows()]))
    rows = rows[np.argsort(cluster_of[rows], kind="stable")]
    # A merge may name a group only once, so each round joins a cluster's groups two by two.
    while len(odd := np.flatnonzero(places_within(cluster_of[rows]) % 2)):
        groups.merge(rows[odd - 1], rows[odd])
        rows = np.delete(rows, odd)
    return groups.obstacles(groups.names_of(pairs.left), groups.names_of(pairs.right))
