"""Clusters scored pairs under people's decisions.

From strongest to weakest: a verified distinct, an approved cluster, a source's limit of one record
per cluster, a verified match, separation keys and relationships, foreign keys, groups of identical
records, equality rules, the scores. A decision that loses is reported with what beat it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mastering.engine.clustering.groups import Groups
from mastering.engine.clustering.keys import key_classes
from mastering.engine.clustering.linkage import link
from mastering.engine.clustering.sure_links import join_classes
from mastering.engine.core.arrays import Floats, Ints, renumber
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag


class Overruled(NamedTuple):
    left: int
    right: int
    decision: str
    by: str


@dataclass(frozen=True)
class Clustering:
    cluster_of: Ints
    """For each record, its cluster, numbered from 0 in the order of the records."""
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
        overruled = _join(groups, _locked_pairs(constraints.binding_lock_of), "approval")
        overruled += _join(groups, sorted(first), "verified match")
        for class_of in sure:
            join_classes(groups, class_of)
        if records.leader_of is None:
            link(groups, pairs, scores, threshold)
        else:
            _link_leaders(groups, records.leader_of, pairs, scores, threshold)
        blocked = _join(groups, sorted(set(matches) - set(first)), "verified match")
        if not blocked:
            return Clustering(renumber(groups.names()), overruled)
        first += [(each.left, each.right) for each in blocked]


def _link_leaders(
    groups: Groups, leader_of: Ints, pairs: Pairs, scores: Floats, threshold: float
) -> None:
    """Only leaders have pairs, so a group of identical records must weigh as one record."""
    is_leader = leader_of == np.arange(len(leader_of))
    groups.sizes = np.bincount(groups.names()[is_leader], minlength=len(leader_of))
    kept = is_leader[pairs.left] & is_leader[pairs.right]
    link(groups, Pairs(pairs.keys[kept]), scores[kept], threshold)


def _join(groups: Groups, pairs: list[tuple[int, int]], decision: str) -> list[Overruled]:
    vetoes = ((pair, groups.join(*pair, by_a_person=True)) for pair in pairs)
    return [Overruled(*pair, decision, veto) for pair, veto in vetoes if veto]


def _locked_pairs(lock_of: Ints) -> list[tuple[int, int]]:
    """Each locked record with the first record of its lock."""
    leaders: dict[int, int] = {}
    locked = np.flatnonzero(lock_of >= 0).tolist()
    return [(leaders.setdefault(int(lock_of[row]), row), row) for row in locked]
