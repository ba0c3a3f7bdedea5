"""Summarizes the clusters that a refresh has affected, and copies the summaries of the others."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np
import pyarrow as pa

from mastering.engine.blocking.hashed_keys import HashedKeys
from mastering.engine.blocking.model import Equal
from mastering.engine.clustering.risks import Flag, telling_keys
from mastering.engine.clustering.stage import Clusters
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.identity.summaries import Summaries, summarize
from mastering.engine.incremental.pairs import NewPairs


@dataclass(frozen=True)
class Summarizer:
    new: NewPairs
    is_affected: Mask
    """Tells whether each record is fresh, or has a pair that came, went or changed."""
    old_cluster_of: Ints
    old: Summaries

    def without_ids(self, clusters: Clusters) -> pa.Table:
        """Gives the rows that `summarize_clusters` would by the old run's norms, but no ids."""
        own, (old, norms) = clusters.components.only(), self.old
        old, cluster_of = old.drop_columns("entity_id"), own.cluster_of
        origin_of = self._origins(cluster_of)
        # A record that has left may have been the reason for this flag.
        is_stale = old["flags"].to_numpy()[origin_of] & Flag.SAME_NAME_AND_CONTACT_ELSEWHERE != 0
        is_stale |= origin_of < 0
        is_stale[cluster_of[self.is_affected]] = True
        is_stale[cluster_of[self._lookalikes(np.flatnonzero(self.new.delta.is_fresh))]] = True

        if len(inside := np.flatnonzero(is_stale[cluster_of])):
            scored = own.scored.take(np.flatnonzero(own.scored.pairs.touch(is_stale[cluster_of])))
            rows = scored.pairs.rows(inside, self._lookalikes(inside))
            # The records around the stale clusters are put in one more, which comes last.
            numbers = np.where(is_stale, np.cumsum(is_stale) - 1, is_stale.sum())
            again = summarize(
                self.new.delta.new.take(rows),
                *scored.among(rows),
                numbers[cluster_of[rows]],
                pa.nulls(is_stale.sum(), pa.string()),
                clusters.scores.threshold,
                norms,
            )
            origin_of = np.where(is_stale, len(old) + numbers, origin_of)
            old = pa.concat_tables([old, again.table.drop_columns("entity_id")])
        return old.take(origin_of)

    def _origins(self, cluster_of: Ints) -> Ints:
        """Gives each cluster the old one that had just the same records, or -1."""
        before = np.append(self.old_cluster_of, -1)[self.new.delta.old_row_of]
        sizes = np.bincount(cluster_of)
        origins = np.empty(len(sizes), np.int64)
        origins[cluster_of] = before
        origins[cluster_of[origins[cluster_of] != before]] = -1
        return np.where(np.bincount(self.old_cluster_of)[origins] == sizes, origins, -1)

    @cached_property
    def _lookalikes(self) -> Callable[[Ints], Ints]:
        """Makes a search for the records that have the name and a contact of one of some rows."""
        index = self.new.candidates.index
        keys = [tuple(map(Equal, key)) for key in telling_keys(index.records.schema)]
        return partial(
            HashedKeys.of_terms(index, {*chain(*keys)}, portable=False).rows_sharing, keys
        )
