"""Clusters scored pairs under people's decisions.

From strongest to weakest: a verified distinct, an approved cluster, a source's limit of one record
per cluster, a verified match, separation keys, kinds and relationships, foreign keys, groups of
identical records, equality rules, the scores. A decision that loses is reported with what beat it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mastering.engine.clustering.groups import Groups, Veto
from mastering.engine.clustering.keys import key_classes
from mastering.engine.clustering.linkage import link
from mastering.engine.clustering.related import Related
from mastering.engine.clustering.sure_links import join_classes
from mastering.engine.core.arrays import Floats, Ints, renumber
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Tag


class Overruled(NamedTuple):
    decision: str
    left: RecordRef
    right: RecordRef
    by: str


@dataclass(frozen=True)
class Clustering:
    cluster_of: Ints
    """Each record has its cluster's number, from 0 in the order of the records."""
    overruled: list[Overruled]


def cluster(
    records: Records,
    pairs: Pairs,
    scores: Floats,
    constraints: Constraints,
    threshold: float,
    rule_class_of: Ints | None = None,
) -> Clustering:
    """Matches are applied last, so that they join whole groups and do not tear one record out.

    Where the scores have built a group that a match cannot join, the match goes first instead.
    """
    wanted = constraints.matches | constraints.implied_matches
    matches = list(zip(wanted.left.tolist(), wanted.right.tolist(), strict=True))
    sure = [key_classes(records.values[name]) for name in records.schema.tagged(Tag.FOREIGN_KEY)]
    sure += [each for each in (records.leader_of, rule_class_of) if each is not None]
    first: list[tuple[int, int]] = []
    while True:
        groups = Groups(records, constraints)
        lost = {
            "approval": _join(groups, _locked_pairs(constraints.binding_lock_of)),
            "verified match": _join(groups, sorted(first)),
        }
        for class_of in sure:
            join_classes(groups, class_of)
        if records.leader_of is None:
            link(groups, pairs, scores, threshold)
        else:
            _link_leaders(groups, records.leader_of, pairs, scores, threshold)
        if not (blocked := _join(groups, sorted(set(matches) - set(first)))):
            break
        first += blocked
    overruled = [
        Overruled(decision, records.ref(left), records.ref(right), veto)
        for decision, vetoes in lost.items()
        for (left, right), veto in vetoes.items()
    ]
    return Clustering(renumber(groups.names()), overruled)


def cluster_under_rules(
    records: Records,
    scored: Scored,
    rule_links: Sequence[Pairs],
    constraints: Constraints,
    threshold: float,
    related: Related | None = None,
) -> Clustering:
    """Clusters with the links of equality rules, and again while related records meet."""
    by_rules = Pairs.union(rule_links).components(len(records)) if rule_links else None
    clustering = cluster(records, *scored, constraints, threshold, by_rules)
    if related is None:
        return clustering
    while len(met := related.within(clustering.cluster_of) - constraints.related):
        constraints = replace(constraints, related=constraints.related | met)
        clustering = cluster(records, *scored, constraints, threshold, by_rules)
    lost = Pairs(related.listed.keys[related.listed.share(clustering.cluster_of)])
    overruled = [
        Overruled(
            "relationship", records.ref(left), records.ref(right), "a verified match or approval"
        )
        for left, right in zip(lost.left.tolist(), lost.right.tolist(), strict=True)
    ]
    return replace(clustering, overruled=clustering.overruled + overruled)


def _link_leaders(
    groups: Groups, leader_of: Ints, pairs: Pairs, scores: Floats, threshold: float
) -> None:
    """Links the leaders of groups.

    Only leaders have pairs, so a group of identical records must weigh as one record.
    """
    is_leader = leader_of == np.arange(len(leader_of))
    groups.sizes = np.bincount(groups.names()[is_leader], minlength=len(leader_of))
    kept = is_leader[pairs.left] & is_leader[pairs.right]
    link(groups, Pairs(pairs.keys[kept]), scores[kept], threshold)


def _join(groups: Groups, pairs: list[tuple[int, int]]) -> dict[tuple[int, int], Veto]:
    """Gives the pairs that could not be joined."""
    return {pair: veto for pair in pairs if (veto := groups.join(*pair, by_a_person=True))}


def _locked_pairs(lock_of: Ints) -> list[tuple[int, int]]:
    """Pairs each locked record with the first record of its lock."""
    leaders: dict[int, int] = {}
    locked = np.flatnonzero(lock_of >= 0).tolist()
    return [(leaders.setdefault(int(lock_of[row]), row), row) for row in locked]
