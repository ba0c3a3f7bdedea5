"""Clusters records in parts.

No merge leaves a component of the links that could cause one. So whole components are brought
together, and each part is then clustered as all the records would be.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mastering.engine.clustering.cluster import Overruled
from mastering.engine.core.arrays import Ints
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import offsets_of
from mastering.engine.matching import recluster
from mastering.engine.spread.components import ALONE, roots
from mastering.engine.spread.equality import equal_values
from mastering.engine.spread.parts import Letters, Parts, by_lot
from mastering.engine.spread.spread_records import Some, SpreadRecords

MorePairs = Callable[[Some, Scored], Scored]
"""Takes whole components and their pairs, by rows among them, and adds those still to be scored."""


class _Clustered(NamedTuple):
    rows: Ints
    first_of: Ints
    added: Scored
    overruled: list[Overruled]


class Clusters(NamedTuple):
    first_of: Parts[Ints]
    """At each home, for each record, the first record of its cluster."""
    added: Parts[Scored]
    overruled: list[Overruled]


def cluster_parts(
    records: SpreadRecords,
    scored: Parts[Scored],
    rule_links: Parts[Pairs],
    decisions: Decisions,
    threshold: float,
    more_pairs: MorePairs | None = None,
) -> Clusters:
    homes = records.homes
    links = scored.map(lambda own: Pairs(own.pairs.keys[own.scores > threshold]))
    links = links.followed_by(rule_links).followed_by(_other_links(records, decisions))
    root_of = roots(links, homes)
    count = records.parts_for(max(len(records), scored.total(lambda own: len(own.pairs)) // 2))

    def with_their_roots(pairs: Parts[Scored]) -> Parts[Scored]:
        def to_homes(own: Scored) -> Letters[Scored]:
            return ((home, own.take(at)) for home, at in homes.of(own.pairs.left))

        def onwards(home: int, both: tuple[Ints, list[Scored]]) -> Letters[Scored]:
            own = Scored.joined(both[1])
            sent = _by_root(both[0][own.pairs.left - homes.edges[home]], count)
            return ((place, own.take(at)) for place, at in sent)

        at_home = root_of.beside(pairs.map(to_homes).delivered(homes.count))
        return at_home.numbered(onwards).delivered(count).map(Scored.joined)

    def cluster(members: list[Some], both: tuple[Scored, Scored]) -> list[_Clustered]:
        if not members:
            return []
        some, (known, by_rules) = Some.joined(members), both
        known = known.take(np.flatnonzero(np.isin(known.pairs.right, some.rows)))
        known = Scored(known.pairs.among(some.rows), known.scores)
        every = more_pairs(some, known) if more_pairs else known
        sure = [Pairs.union([by_rules.pairs]).among(some.rows)] if len(by_rules.pairs) else []
        found = recluster(some.records, *every, sure, decisions.within(some.records), threshold)
        firsts = np.unique(found.cluster_of, return_index=True)[1]
        added = every.take(np.flatnonzero(known.pairs.find(every.pairs) < 0))
        overruled = [
            Overruled(int(some.rows[left]), int(some.rows[right]), *why)
            for left, right, *why in found.overruled
        ]
        added = Scored(added.pairs.through(some.rows), added.scores)
        return [_Clustered(some.rows, some.rows[firsts[found.cluster_of]], added, overruled)]

    def to_homes(done: list[_Clustered]) -> Letters[tuple[Ints, Ints]]:
        return ((home, (x.rows[at], x.first_of[at])) for x in done for home, at in homes.of(x.rows))

    def of_records(home: int, letters: list[tuple[Ints, Ints]]) -> Ints:
        first_of = homes.rows_of(home)
        for rows, firsts in letters:
            first_of[rows - homes.edges[home]] = firsts
        return first_of

    members = records.parts.join(
        root_of, lambda some, own: ((place, some.take(at)) for place, at in _by_root(own, count))
    )
    unscored_links = rule_links.map(lambda own: Scored(own, np.ones(len(own))))
    pairs = with_their_roots(scored).beside(with_their_roots(unscored_links))
    done = members.delivered(count).join(pairs, cluster).kept()
    overruled = done.map(lambda own: [x for each in own for x in each.overruled]).collect()
    return Clusters(
        done.map(to_homes).delivered(homes.count).numbered(of_records).kept(),
        done.map(lambda own: Scored.joined([each.added for each in own])),
        sorted((x for own in overruled for x in own), key=lambda x: (x.decision, x.left, x.right)),
    )


def _by_root(root_of: Ints, count: int) -> Letters[Ints]:
    linked = np.flatnonzero(root_of != ALONE)
    return ((place, linked[at]) for place, at in by_lot(root_of[linked], count))


def _other_links(records: SpreadRecords, decisions: Decisions) -> Parts[Pairs]:
    """What people and keys say. A record with two separation keys makes them count as one."""
    decided = records.named([*decisions.records])
    constraints = decisions.among(decided.records)
    lock_of = constraints.binding_lock_of
    locked = np.flatnonzero(lock_of >= 0)
    locks = Blocks.of(locked, lock_of[locked], len(lock_of)).chains()
    wanted = constraints.matches | constraints.implied_matches | locks
    links = records.workers.spread([wanted.through(decided.rows)])

    def has_several(name: str) -> bool:
        values = records.parts.map(lambda some: offsets_of(some.records.values[name]))
        return any(values.map(lambda offsets: (np.diff(offsets) > 1).any()).collect())

    separating = filter(has_several, records.schema.tagged(Tag.SEPARATION_KEY))
    if not (keys := [*records.schema.tagged(Tag.FOREIGN_KEY), *separating]):
        return links
    return links.followed_by(equal_values(records, [[name] for name in keys]))
