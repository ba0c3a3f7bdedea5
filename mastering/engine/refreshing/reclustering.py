"""Clusters again only where the result can differ. It is what clustering all the records gives.

Scores never join records that no chain of passing pairs connects. So such a group keeps its
clusters, unless it has a touched record, or one that more than scores bear on, or bore on before.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mastering.engine.backends.dataset import Dataset
from mastering.engine.clustering.cluster import Clustering, cluster_under_rules
from mastering.engine.clustering.related import Related
from mastering.engine.clustering.stage import Clusters
from mastering.engine.core.arrays import Floats, Ints, Mask, renumber
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import Records
from mastering.engine.core.schema import KEY_TAGS
from mastering.engine.core.values import owners
from mastering.engine.settings import Outputs


def are_bound(
    records: Records, links: Sequence[Pairs], decisions: Decisions, outputs: Outputs
) -> Mask:
    """Whether a decision, a rule, a key or a group of identical records bears on each record."""
    bound = np.full(len(records), outputs.merge_list.keep_apart)
    decided = records.rows_of([*decisions.records])
    bound[Pairs.union(links).rows(decided[decided >= 0])] = True
    for name in records.schema.tagged(*KEY_TAGS):
        bound[owners(records.values[name])] = True
    if records.leader_of is not None:
        bound |= np.bincount(records.leader_of)[records.leader_of] > 1
    return bound


def bound_records(clusters: Clusters, decisions: Decisions, outputs: Outputs) -> Dataset[Mask]:
    """Tells of a whole run's records what `are_bound` does, for the next refresh."""
    bound = clusters.components.map(
        lambda x: are_bound(x.records, x.rule_links, decisions, outputs)
    )
    return clusters.grouping.scatter(bound)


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
    scored: Scored,
    links: list[Pairs],
    decisions: Decisions,
    threshold: float,
    related: Related | None,
) -> Clustering:
    """The pairs are those among the rows. Other records keep the cluster that they had `before`."""
    if not len(rows):
        return Clustering(renumber(before), [])
    part = records.keeping(records.schema.tagged(*KEY_TAGS)).take(rows)
    if records.leader_of is not None:
        part = replace(part, leader_of=np.searchsorted(rows, records.leader_of[rows]))
    links = [each.among(rows) for each in links]
    found = cluster_under_rules(
        part, scored.among(rows), links, decisions.among(part), threshold, related
    )
    names = before.astype(np.int64)
    names[rows] = before.max() + 1 + found.cluster_of
    return Clustering(renumber(names), found.overruled)
