"""Average linkage, in rounds: all groups that are each other's best choice merge at once.

Two groups merge when the mean score of the pairs between them passes the threshold. Pairs that
blocking never produced count only a little against a merge, and low scores count in full.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from mastering.engine.clustering.groups import Groups
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.pairs import Pairs, pair_keys

_UNSCORED_WEIGHT = 0.5
_TIE = 1e-9


class _Links(NamedTuple):
    """For two groups, the sum and the number of the scores between them."""

    first: Ints
    second: Ints
    total: Floats
    scored: Floats

    def where(self, kept: Mask) -> "_Links":
        at = np.flatnonzero(kept)
        return _Links(self.first[at], self.second[at], self.total[at], self.scored[at])

    def between(self, groups: Groups) -> "_Links":
        """One link for each two of the groups as they now stand."""
        names = groups.names()
        links = self._replace(first=names[self.first], second=names[self.second])
        links = links.where(links.first != links.second)
        keys = pair_keys(links.first, links.second)
        _, at, pooled = np.unique(keys, return_index=True, return_inverse=True)
        total, scored = (
            np.bincount(pooled, each).astype(float) for each in (links.total, links.scored)
        )
        return _Links(links.first[at], links.second[at], total, scored)

    def affinities(self, groups: Groups) -> Floats:
        unscored = groups.sizes[self.first] * groups.sizes[self.second] - self.scored
        means: Floats = self.total / (self.scored + _UNSCORED_WEIGHT * np.sqrt(unscored))
        return means


def link(groups: Groups, pairs: Pairs, scores: Floats, threshold: float) -> None:
    names = groups.names()
    links = _Links(names[pairs.left], names[pairs.right], scores, np.ones(len(pairs)))
    links = _worth_trying(links, len(names), threshold)
    # Ties are broken by lot, or equal records would all choose one partner and merge one a round.
    lots = np.random.default_rng(0)
    while True:
        links = links.between(groups)
        affinities = links.affinities(groups)
        vetoed = np.any(list(groups.vetoes(links.first, links.second).values()), axis=0)
        wanted = (affinities > threshold) & ~vetoed
        if not wanted.any():
            return
        offers = links.where(wanted)
        appeal = affinities[wanted] + _TIE * lots.random(len(offers.total))
        agreed = offers.where(_is_best_for_both(offers, appeal, len(names)))
        groups.merge(agreed.first, agreed.second)


def _worth_trying(links: _Links, size: int, threshold: float) -> _Links:
    """A mean passes the threshold only if one score does, so no merge leaves such a component."""
    strong = links.where(links.total > threshold * links.scored)
    graph = coo_matrix((strong.scored, (strong.first, strong.second)), shape=(size, size))
    component = connected_components(graph, directed=False)[1]
    return links.where(component[links.first] == component[links.second])


def _is_best_for_both(links: _Links, appeal: Floats, size: int) -> Mask:
    ends = np.concatenate([links.first, links.second])
    appeals, positions = np.tile(appeal, 2), np.tile(np.arange(len(appeal)), 2)
    best, choice = np.zeros(size), np.full(size, -1)
    np.maximum.at(best, ends, appeals)
    is_best = appeals == best[ends]
    np.maximum.at(choice, ends[is_best], positions[is_best])
    chosen: Mask = (choice[ends] == positions).reshape(2, -1).all(axis=0)
    return chosen
