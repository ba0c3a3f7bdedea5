"""Clusters by average linkage: in each round, groups that are each other's best choice merge.

Two records merge when their score passes the threshold. Two groups need a sure pair to connect
them, and a mean score that may be lower the more pairs it rests on. Pairs that blocking never
produced count only a little against a merge.
"""

from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from mastering.engine.clustering.groups import Groups
from mastering.engine.core.arrays import Floats, Ints, Mask, places_within
from mastering.engine.core.hashes import hashed_fractions
from mastering.engine.core.pairs import Pairs, directed_keys
from mastering.engine.kernels.pair_keys import components

# The odds that a merge needs fall with the root of the number of pairs that it joins.
_PAIRS_WITHOUT_RELIEF = 1.5
_MOST_RELIEF = 4
_UNSCORED_WEIGHT = 0.5
_TIE = 1e-9


class _Links(NamedTuple):
    """Holds the sum and the number of the scores between two groups."""

    first: Ints
    second: Ints
    total: Floats
    scored: Floats

    def where(self, kept: Mask) -> "_Links":
        at = np.flatnonzero(kept)
        return _Links(self.first[at], self.second[at], self.total[at], self.scored[at])

    def after(self, kept: Ints, absorbed: Ints, size: int) -> "_Links":
        """Gives the links once these groups have merged. Only theirs are pooled again."""
        name_of, has_changed = np.arange(size, dtype=np.int32), np.zeros(size, bool)
        name_of[absorbed] = kept
        has_changed[kept] = has_changed[absorbed] = True
        is_touched = has_changed[self.first] | has_changed[self.second]
        pooled = self.where(is_touched).renamed(name_of).pooled(size)
        return _Links._make(map(np.concatenate, zip(self.where(~is_touched), pooled, strict=True)))

    def renamed(self, name_of: Ints) -> "_Links":
        one, other = name_of[self.first], name_of[self.second]
        return self._replace(first=np.minimum(one, other), second=np.maximum(one, other))

    def pooled(self, size: int) -> "_Links":
        """Leaves one link between any two groups. A complex number holds both sums."""
        links = self.where(self.first != self.second)
        entries = (links.total + 1j * links.scored, (links.first, links.second))
        sums = csr_matrix(entries, shape=(size, size)).tocoo()
        return _Links(sums.row, sums.col, sums.data.real, sums.data.imag)

    def margins(self, groups: Groups, threshold: float) -> Floats:
        """Tells how far each mean score is above what a merge of its two groups needs."""
        pairs = groups.sizes[self.first] * groups.sizes[self.second]
        means = self.total / (self.scored + _UNSCORED_WEIGHT * np.sqrt(pairs - self.scored))
        relief = np.sqrt(pairs / _PAIRS_WITHOUT_RELIEF).clip(1, _MOST_RELIEF)
        margins: Floats = means - threshold / (threshold + (1 - threshold) * relief)
        return margins


def link(groups: Groups, pairs: Pairs, scores: Floats, threshold: float) -> None:
    names = groups.names()
    size = len(names)
    # No merge leaves a component of the pairs that pass the threshold by themselves.
    strong = pairs.take(np.flatnonzero(scores > threshold))
    component = components(directed_keys(names[strong.left], names[strong.right]), size)[names]
    # Where every pair passes, the rounds would join all. Most components are so, and skip them.
    sizes = np.bincount(component)
    passing = np.bincount(component[strong.left], minlength=len(sizes))
    is_done = groups.merge_unopposed(component, 2 * passing == sizes * (sizes - 1))
    at = np.flatnonzero(~is_done[component][pairs.left])
    at = at[pairs.take(at).share(component)]
    links = _Links(pairs.left[at], pairs.right[at], scores[at].astype(float), np.ones(len(at)))
    if (names != np.arange(size)).any():
        links = links.renamed(names).pooled(size)
    # A hash breaks ties, or equal records would all choose one partner and merge one a round.
    # It is of places within a component, which so clusters the same with or without the others.
    place_of = places_within(component)
    for turn in count():
        margins = links.margins(groups, threshold)
        wanted = np.flatnonzero(margins > 0)
        vetoes = groups.vetoes(links.first[wanted], links.second[wanted])
        wanted = wanted[~np.any(list(vetoes.values()), axis=0)]
        if not len(wanted):
            return
        first, second = links.first[wanted], links.second[wanted]
        appeal = margins[wanted] + _TIE * hashed_fractions(
            directed_keys(place_of[first], place_of[second]), turn
        )
        agreed = _best_for_both(first, second, appeal, size)
        groups.merge(first[agreed], second[agreed])
        is_live = np.zeros(size, bool)
        is_live[component[first]] = True
        links = links.where(is_live[component[links.first]])
        links = links.after(first[agreed], second[agreed], size)


def _best_for_both(first: Ints, second: Ints, appeal: Floats, size: int) -> Ints:
    """Gives the positions of the links that neither group has a better one than."""
    best, choice = np.zeros(size), np.zeros(size, int)
    for ends in (first, second):
        np.maximum.at(best, ends, appeal)
    at = np.flatnonzero((appeal == best[first]) & (appeal == best[second]))
    for ends in (first, second):
        np.maximum.at(choice, ends[at], at)
    chosen: Ints = at[(choice[first[at]] == at) & (choice[second[at]] == at)]
    return chosen
