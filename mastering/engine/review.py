"""The likely matches that a run left apart, which wait for a person.

Whether a pair is among them depends only on its score and on its two clusters. So any records that
hold those clusters whole give the same answer as all the records do.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.clustering.groups import Groups
from mastering.engine.core.arrays import Floats, Ints, Mask, places_within
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import Pairs, Scored, pair_keys, split_keys
from mastering.engine.core.records import Records
from mastering.engine.merge_list.related import Related
from mastering.engine.reading.labels import PAIR_COLUMNS

LOWEST_REVIEW_SCORE = 0.2
SCORE_DECIMALS = 4


class Review(NamedTuple):
    """Pairs, the likeliest first. Equal scores are in the order of their records."""

    keys: Ints
    scores: Floats
    """They are rounded as they are written, so that a reader sees the ties that the order had."""

    def table(self, records: Records) -> pa.Table:
        names = [
            each.take(rows)
            for rows in split_keys(self.keys)
            for each in (records.sources, records.ids)
        ]
        return pa.table([*names, self.scores], names=[*PAIR_COLUMNS, "score"])

    def best_between_clusters(self, cluster_of: Ints, answered: Pairs) -> Ints:
        """Gives one pair's key for any two clusters that have no answer, since one settles all."""
        between = _between(Pairs(self.keys), cluster_of)
        kinds, firsts = np.unique(between, return_index=True)
        return self.keys[np.sort(firsts[~np.isin(kinds, _between(answered, cluster_of))])]


def lowest_score(threshold: float) -> float:
    return min(LOWEST_REVIEW_SCORE, threshold)


def likely(scored: Scored, threshold: float) -> Scored:
    return scored.take(np.flatnonzero(scored.scores >= lowest_score(threshold)))


def pairs_to_review(
    records: Records,
    scored: Scored,
    cluster_of: Ints,
    constraints: Constraints,
    threshold: float,
    related: Related | None = None,
) -> Review:
    """Gives the likely pairs between clusters, less those that are settled or can never merge."""
    pairs, scores = likely(scored, threshold)
    between = _between(pairs, cluster_of)
    # A match that is newer than the run will join its two clusters in the next.
    joining = _between(constraints.matches | constraints.implied_matches, cluster_of)
    is_open = ~pairs.share(cluster_of) & ~np.isin(between, joining)
    at = np.flatnonzero(is_open & (constraints.unsure.find(pairs) < 0))
    if len(at):
        if related:
            linked = Pairs(between[at]).components(int(cluster_of.max()) + 1)[cluster_of]
            constraints = replace(constraints, related=related.within(linked))
        at = at[~_are_vetoed(records, pairs.take(at), cluster_of, constraints)]
    rounded = scores[at].astype(float).round(SCORE_DECIMALS)
    order = np.lexsort((pairs.keys[at], -rounded))
    return Review(pairs.keys[at][order], rounded[order])


def _between(pairs: Pairs, cluster_of: Ints) -> Ints:
    return pair_keys(cluster_of[pairs.left], cluster_of[pairs.right])


def _are_vetoed(records: Records, pairs: Pairs, cluster_of: Ints, constraints: Constraints) -> Mask:
    groups = Groups(records, constraints)
    rows = np.flatnonzero(np.isin(cluster_of, cluster_of[pairs.rows()]))
    rows = rows[np.argsort(cluster_of[rows], kind="stable")]
    # A merge may name a group only once, so each round joins a cluster's groups two by two.
    while len(odd := np.flatnonzero(places_within(cluster_of[rows]) % 2)):
        groups.merge(rows[odd - 1], rows[odd])
        rows = np.delete(rows, odd)
    vetoes = groups.vetoes(groups.names_of(pairs.left), groups.names_of(pairs.right))
    vetoed: Mask = np.logical_or.reduce([*vetoes.values()])
    return vetoed
