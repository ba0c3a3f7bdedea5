"""Which clusters are as they were, and what it takes to assess the others."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mastering.engine.blocking.model import Equal
from mastering.engine.clustering.risks import telling_keys
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.pairs import Pairs, directed_keys
from mastering.engine.core.records import Records
from mastering.engine.refreshing.carried import Carried
from mastering.engine.refreshing.finder import rows_sharing
from mastering.engine.refreshing.matching import Rematched
from mastering.engine.refreshing.scanning import places_touching


class Neighbourhood(NamedTuple):
    """Some clusters, and all else that their risks depend on, numbered from 0 again."""

    records: Records
    pairs: Pairs
    scores: Floats
    cluster_of: Ints
    """The records around the clusters are in one more, which comes last."""


@dataclass(frozen=True)
class Reclustered:
    carried: Carried
    index: RecordIndex
    matches: Rematched
    old_cluster_of: Ints
    """For each old record."""

    @property
    def cluster_of(self) -> Ints:
        return self.matches.clustering.cluster_of

    @cached_property
    def origin_of(self) -> Ints:
        """For each cluster, the old one that had just the same records, or -1."""
        before = np.append(self.old_cluster_of, -1)[self.carried.old_row_of]
        sizes = np.bincount(self.cluster_of)
        origins = np.empty(len(sizes), np.int64)
        origins[self.cluster_of] = before
        origins[self.cluster_of[origins[self.cluster_of] != before]] = -1
        return np.where(np.bincount(self.old_cluster_of)[origins] == sizes, origins, -1)

    @cached_property
    def is_disturbed(self) -> Mask:
        """Whether each cluster's risks may have changed."""
        changed = self.carried.fresh
        changed = changed.joined(self.carried.departed, changed.places_of(self.carried.departed))
        disturbed: Mask = self.origin_of < 0
        disturbed[self.cluster_of[self.matches.is_touched]] = True
        disturbed[self.cluster_of[self._lookalikes(changed)]] = True
        return disturbed

    def neighbourhood(self) -> Neighbourhood:
        """Of the disturbed clusters."""
        records, pairs, disturbed = self.carried.new, self.matches.scored.pairs, self.is_disturbed
        is_inside = disturbed[self.cluster_of]
        places = places_touching(is_inside, pairs)
        own, inside = Pairs(pairs.keys[places]), np.flatnonzero(is_inside)
        rows = own.rows(inside, self._lookalikes(records.take(inside)))
        place_of = np.empty(len(records), np.int64)
        place_of[rows] = np.arange(len(rows))
        numbers = np.where(disturbed, np.cumsum(disturbed) - 1, disturbed.sum())
        return Neighbourhood(
            records.take(rows),
            Pairs(directed_keys(place_of[own.left], place_of[own.right])),
            self.matches.scored.scores[places],
            numbers[self.cluster_of[rows]],
        )

    def _lookalikes(self, few: Records) -> Ints:
        keys = [[Equal(name) for name in key] for key in telling_keys(few.schema)]
        return rows_sharing(self.index, few, keys)
