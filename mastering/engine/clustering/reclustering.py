"""Clusters again only where the result can differ from that of an earlier run.

Scores never join records that no chain of passing pairs connects. So a connected component keeps
its clusters, unless its scores have changed or more than scores bear on one of its records.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mastering.engine.clustering.cluster import Clustering, cluster_under_rules
from mastering.engine.clustering.related import Related
from mastering.engine.core.arrays import Ints, Mask, renumber
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import Records
from mastering.engine.core.schema import KEY_TAGS
from mastering.engine.core.values import owners


def are_bound(
    records: Records, links: Sequence[Pairs], constraints: Constraints, related: Related | None
) -> Mask:
    """Tells which records a decision, rule, key, relationship or identical record bears on."""
    is_bound = constraints.lock_of >= 0
    is_bound[Pairs.union([*links, constraints.decided]).rows()] = True
    for name in records.schema.tagged(*KEY_TAGS):
        is_bound[owners(records.values[name])] = True
    if related:
        is_bound[related.rows] = True
    if records.leader_of is not None:
        is_bound |= np.bincount(records.leader_of)[records.leader_of] > 1
    return is_bound


def recluster(
    old_cluster_of: Ints,
    records: Records,
    scored: Scored,
    links: Sequence[Pairs],
    constraints: Constraints,
    threshold: float,
    related: Related | None,
) -> Clustering:
    """Gives what `cluster_under_rules` would. A record that may have moved has no old cluster."""
    may_move = (old_cluster_of < 0) | are_bound(records, links, constraints, related)
    component_of = Pairs(scored.keys[scored.scores > threshold]).components(len(records))
    is_open = np.isin(component_of, component_of[may_move])
    if not len(rows := np.flatnonzero(is_open)):
        return Clustering(renumber(old_cluster_of), [])
    part = records.take(rows)
    if records.leader_of is not None:
        part = replace(part, leader_of=np.searchsorted(rows, records.leader_of[rows]))
    found = cluster_under_rules(
        part,
        scored.take(np.flatnonzero(scored.pairs.touch(is_open))).among(rows),
        [each.among(rows) for each in links],
        constraints.among(rows),
        threshold,
        related and related.of_records(rows),
    )
    names = old_cluster_of.astype(np.int64)
    names[rows] = old_cluster_of.max() + 1 + found.cluster_of
    return Clustering(renumber(names), found.overruled)
