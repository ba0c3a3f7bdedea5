"""Tells why two records are together, or why they are apart."""

from functools import cached_property

from labeling.clusters.queries.why.apart import Reason, failed_terms, reasons_apart
from labeling.clusters.queries.why.together import Link, firmest_chain
from labeling.clusters.queries.why.two_clusters import TwoClusters
from mastering.engine.learning.explanations import Explanation
from mastering.entities.queries.scores import explanation_in, scores_of


class Why(TwoClusters):
    @cached_property
    def chain(self) -> list[Link]:
        return firmest_chain(self)

    @cached_property
    def obstacles(self) -> list[Reason]:
        return reasons_apart(self)

    @cached_property
    def failed_terms(self) -> list[tuple[str, list[str]]]:
        return failed_terms(self)

    @cached_property
    def explanation(self) -> Explanation | None:
        return explanation_in(self.run, self.pair)

    @property
    def stored_score(self) -> float | None:
        return scores_of(self.run, [self.pair]).get(self.pair)
