"""Loads what is known of the clusters of two records, which may be one cluster."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labeling.clusters.models import Approval, Mode
from labeling.clusters.queries import approvals_holding
from mastering.blocking.models import PairRun
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import RecordRef
from mastering.engine.graded.grading import Grading
from mastering.engine.settings import Method
from mastering.entities.graded_store import load_gradings
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.scores import (
    pairs_touching,
)


@dataclass(frozen=True)
class TwoClusters:
    clusters: Clusters
    pair: RefPair

    @property
    def run(self) -> ClusterRun:
        return self.clusters.run

    @cached_property
    def entities(self) -> list[str]:
        found = self.clusters.entities_of(self.pair)
        for ref in self.pair:
            if ref not in found:
                source, key = map(quoted, ref)
                raise InputError(f"The current results have no record {key} in {source}.")
        return [found[ref] for ref in self.pair]

    @property
    def are_together(self) -> bool:
        return self.entities[0] == self.entities[1]

    @property
    def pair_run(self) -> PairRun | None:
        run = self.run.pair_run
        return run if run and run.is_upgraded and run.folder.exists() else None

    @cached_property
    def grading(self) -> Grading | None:
        run = self.run
        return load_gradings(run)[-1] if run.matching.method is Method.GRADED else None

    @cached_property
    def members(self) -> dict[int, str]:
        return self.clusters.rows_of(self.entities)

    @cached_property
    def refs(self) -> dict[int, RecordRef]:
        return self.run.records.refs_at(self.members)

    @cached_property
    def sides(self) -> dict[RecordRef, bool]:
        return {self.refs[row]: entity == self.entities[0] for row, entity in self.members.items()}

    @cached_property
    def locks(self) -> dict[Approval, list[RecordRef]]:
        locked, held = defaultdict(list), approvals_holding(self.run.project, self.sides)
        for ref, approval in held.items():
            if approval.mode != Mode.MOVABLE:
                locked[approval].append(ref)
        return locked

    def named(self, pairs: Pairs) -> Iterator[tuple[int, RefPair]]:
        """Yields the place and the names of the pairs that lie within the two clusters."""
        refs, left, right = self.refs, pairs.left, pairs.right
        for at in np.flatnonzero(np.isin(left, [*refs]) & np.isin(right, [*refs])).tolist():
            yield at, RefPair.of(refs[left[at]], refs[right[at]])

    def scores(self) -> dict[RefPair, float]:
        pairs, scores = pairs_touching(self.run, self.members)
        return {pair: float(scores[at]) for at, pair in self.named(pairs)}

    def crosses(self, pair: RefPair) -> bool:
        return self.sides[pair.left] != self.sides[pair.right]
