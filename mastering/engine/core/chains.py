"""Finds the chains of links that join two records, and those that contradict a distinct."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from heapq import heappop, heappush
from itertools import count
from typing import Generic, TypeVar

from mastering.engine.core.decisions import RefPair, Verdict

_Node = TypeVar("_Node", bound=Hashable)


class LinkGraph(Generic[_Node]):
    def __init__(self, links: Iterable[tuple[_Node, _Node, float]]) -> None:
        """Builds the graph from links, each of which has two ends and a cost."""
        self._from: dict[_Node, list[tuple[_Node, float]]] = defaultdict(list)
        for one, other, cost in links:
            self._from[one].append((other, cost))
            self._from[other].append((one, cost))

    def chain(self, start: _Node, end: _Node) -> list[_Node]:
        """Finds the cheapest chain, with both its ends. It is empty if there is none."""
        before: dict[_Node, _Node] = {}
        turns = count(1)
        waiting = [(0.0, 0, start, start)]
        while waiting and end not in before and end in self._from:
            cost, _, node, previous = heappop(waiting)
            if node not in before:
                before[node] = previous
                for other, step in self._from.get(node, ()):
                    heappush(waiting, (cost + step, next(turns), other, node))
        chain = [end] if end in before else []
        while chain and chain[-1] != start:
            chain.append(before[chain[-1]])
        return chain[::-1]


def contradictions(verdicts: Mapping[RefPair, Verdict]) -> list[list[RefPair]]:
    """Finds the chains of matches whose two ends are called distinct.

    Each list ends with that distinct pair.
    """
    matches = LinkGraph(
        (*pair, 1.0) for pair, verdict in verdicts.items() if verdict is Verdict.MATCH
    )
    return [
        [*map(RefPair.of, chain, chain[1:]), pair]
        for pair, verdict in verdicts.items()
        if verdict is Verdict.DISTINCT and (chain := matches.chain(*pair))
    ]
