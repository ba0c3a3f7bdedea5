"""Best-first average linkage.

Two groups merge when the mean score of the pairs between them passes the threshold. Pairs that
blocking never produced count only a little against a merge, and low scores count in full.
"""

import heapq
from collections import defaultdict
from math import sqrt

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from mastering.engine.clustering.groups import Groups
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import Pairs

_UNSCORED_WEIGHT = 0.5

_Links = dict[int, dict[int, tuple[float, int]]]
"""For two groups, the sum and the number of the scores between them."""


def link(groups: Groups, pairs: Pairs, scores: Floats, threshold: float) -> None:
    links = _links_worth_trying(groups.names(), pairs, scores, threshold)

    def affinity(first: int, second: int) -> float:
        total, scored = links[first][second]
        unscored = groups.size(first) * groups.size(second) - scored
        return total / (scored + _UNSCORED_WEIGHT * sqrt(unscored))

    queue: list[tuple[float, int, int]] = []

    def offer(first: int, second: int) -> None:
        if (value := affinity(first, second)) > threshold:
            heapq.heappush(queue, (-value, first, second))

    for first, others in links.items():
        for second in others:
            if first < second:
                offer(first, second)
    while queue:
        queued, first, second = heapq.heappop(queue)
        if first not in links or second not in links[first]:
            continue
        if affinity(first, second) < -queued:
            # One of the two has grown since, which lowers an affinity unless it brought scores.
            offer(first, second)
        elif groups.veto(first, second) is None:
            kept, absorbed = sorted((first, second), key=groups.size, reverse=True)
            groups.merge(kept, absorbed)
            for other in _move_links(links, kept, absorbed):
                offer(kept, other)


def _move_links(links: _Links, kept: int, absorbed: int) -> list[int]:
    moved = links.pop(absorbed)
    del moved[kept], links[kept][absorbed]
    for other, (total, scored) in moved.items():
        del links[other][absorbed]
        total_before, scored_before = links[kept].get(other, (0.0, 0))
        links[kept][other] = links[other][kept] = (total + total_before, scored + scored_before)
    return list(moved)


def _links_worth_trying(names: Ints, pairs: Pairs, scores: Floats, threshold: float) -> _Links:
    """A mean passes the threshold only if one score does, so no merge leaves such a component."""
    left, right = names[pairs.left], names[pairs.right]
    strong = scores > threshold
    graph = coo_matrix((scores[strong], (left[strong], right[strong])), shape=(len(names),) * 2)
    component = connected_components(graph, directed=False)[1]
    inside = np.flatnonzero((component[left] == component[right]) & (left != right))
    links: _Links = defaultdict(dict)
    for first, second, score in zip(
        left[inside].tolist(), right[inside].tolist(), scores[inside].tolist(), strict=True
    ):
        total, scored = links[first].get(second, (0.0, 0))
        links[first][second] = links[second][first] = (total + score, scored + 1)
    return dict(links)
