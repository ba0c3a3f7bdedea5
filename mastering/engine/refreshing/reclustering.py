"""Clusters again only where the result can differ. It is what clustering all the records gives.

Scores never join records that no chain of passing pairs connects. So such a group keeps its
clusters, unless it has a touched record, or one that more than scores bear on, or bore on before.
"""

from dataclasses import replace

import numpy as np

from mastering.engine.clustering.cluster import Clustering
from mastering.engine.core.arrays import Floats, Ints, Mask, renumber
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.core.schema import KEY_TAGS
from mastering.engine.core.values import owners
from mastering.engine.matching import recluster


def are_bound(records: Records, links: list[Pairs], decisions: Decisions) -> Mask:
    """Whether a decision, a rule, a key or a group of identical records bears on each record."""
    bound = np.zeros(len(records), bool)
    decided = records.rows_of([*decisions.records])
    bound[Pairs.union(links).rows(decided[decided >= 0])] = True
    for name in records.schema.tagged(*KEY_TAGS):
        bound[owners(records.values[name])] = True
    if records.leader_of is not None:
        bound |= np.bincount(records.leader_of)[records.leader_of] > 1
    return bound


def in_groups_with(is_unsettled: Mask, pairs: Pairs, scores: Floats, threshold: float) -> Mask:
    """Whether passing pairs connect each record to an unsettled one."""
    group_of = Pairs(pairs.keys[scores > threshold]).components(len(is_unsettled))
    is_open = np.zeros(len(is_unsettled), bool)
    is_open[group_of[is_unsettled]] = True
    return is_open[group_of]


def recluster_some(
    rows: Ints,
    before: Ints,
    records: Records,
    scored: tuple[Pairs, Floats],
    links: list[Pairs],
    decisions: Decisions,
    threshold: float,
) -> Clustering:
    """The pairs are those among the rows. Other records keep the cluster that they had `before`."""
    if not len(rows):
        return Clustering(renumber(before), [])
    part, (pairs, scores) = records.take(rows), scored
    if records.leader_of is not None:
        part = replace(part, leader_of=np.searchsorted(rows, records.leader_of[rows]))
    links = [each.among(rows) for each in links]
    found = recluster(part, pairs.among(rows), scores, links, decisions, threshold)
    names = before.astype(np.int64)
    names[rows] = before.max() + 1 + found.cluster_of
    overruled = [
        each._replace(left=int(rows[each.left]), right=int(rows[each.right]))
        for each in found.overruled
    ]
    return Clustering(renumber(names), overruled)
