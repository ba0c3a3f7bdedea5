"""Gives the scores inside a cluster, as a graph, and those that lead out of it."""

from collections.abc import Mapping, Sequence
from math import cos, pi, sin
from typing import NamedTuple

from mastering.engine.core.records import RecordRef
from mastering.entities.queries.clusters import Cluster, Clusters
from mastering.entities.queries.scores import pairs_touching
from mastering.sources.queries.records import RecordValues, record_values

_NEIGHBOURS = 5
_RADIUS = 80
_MOST_EDGES_WITH_TEXT = 10


class Node(NamedTuple):
    number: int
    ref: RecordRef
    x: int
    y: int


class Edge(NamedTuple):
    left: Node
    right: Node
    score: float
    is_weak: bool

    @property
    def text_at(self) -> tuple[int, int]:
        """Places the label off the middle, where opposite edges cross."""
        return (3 * self.left.x + 2 * self.right.x) // 5, (3 * self.left.y + 2 * self.right.y) // 5


class Graph(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]

    @property
    def has_room_for_text(self) -> bool:
        return len(self.edges) <= _MOST_EDGES_WITH_TEXT


class Neighbour(NamedTuple):
    cluster: Cluster
    score: float
    ours: RecordRef
    theirs: RecordValues


class Surroundings:
    def __init__(self, clusters: Clusters, records: Mapping[int, RecordRef]) -> None:
        self._clusters, self._records = clusters, records
        pairs, scores = pairs_touching(clusters.run, records)
        scored = zip(scores.tolist(), pairs.left.tolist(), pairs.right.tolist(), strict=True)
        self._scored = sorted(scored, reverse=True)

    def graph(self, rows: Sequence[int]) -> Graph:
        """Draws some of the cluster's records around a circle."""
        nodes = {}
        for place, row in enumerate(rows):
            angle = 2 * pi * place / len(rows)
            at = round(-_RADIUS * cos(angle)), round(-_RADIUS * sin(angle))
            nodes[row] = Node(place + 1, self._records[row], *at)
        edges = [
            Edge(nodes[left], nodes[right], score, score < self._clusters.run.threshold)
            for score, left, right in reversed(self._scored)
            if left in nodes and right in nodes
        ]
        return Graph([*nodes.values()], edges)

    def neighbours(self) -> list[Neighbour]:
        """Finds the other clusters with the best score to any of its records."""
        clusters, inside = self._clusters, self._records
        outward = [
            (score, *((left, right) if left in inside else (right, left)))
            for score, left, right in self._scored
            if not (left in inside and right in inside)
        ][: 40 * _NEIGHBOURS]
        entity_of = clusters.entities_at(theirs for _, _, theirs in outward)
        best: dict[str, tuple[float, int, int]] = {}
        for each in outward:
            if len(best) < _NEIGHBOURS:
                best.setdefault(entity_of[each[2]], each)
        named = clusters.named(best)
        refs = clusters.run.records.refs_at(theirs for _, _, theirs in best.values())
        values = record_values(clusters.run.project, [refs[each[2]] for each in best.values()])
        return [
            Neighbour(named[entity], score, inside[ours], record)
            for (entity, (score, ours, _)), record in zip(best.items(), values, strict=True)
        ]
