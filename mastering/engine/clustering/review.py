"""Finds the likely matches that a run left apart, which wait for a person.

Whether a pair is among them depends only on its score and on its two clusters. So any records that
hold those clusters whole give the same answer as all the records do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.clustering.related import Related
from mastering.engine.clustering.vetoes import vetoes_between
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import PAIR_COLUMNS, Constraints
from mastering.engine.core.pairs import Pairs, Scored, directed_keys, pair_keys, split_keys
from mastering.engine.core.records import Records

LOWEST_REVIEW_SCORE = 0.2
SCORE_DECIMALS = 4
REVIEW = pa.schema({**dict.fromkeys(PAIR_COLUMNS, pa.string()), "score": pa.float64()})


class Review(NamedTuple):
    """Lists pairs, the likeliest first. Equal scores are in the order of their records."""

    keys: Ints
    scores: Floats
    """Scores are rounded as they are written, so that a reader sees the ties in the order."""

    @classmethod
    def none(cls) -> "Review":
        return cls(np.empty(0, np.int64), np.empty(0))

    @classmethod
    def concat(cls, parts: Sequence["Review"]) -> "Review":
        """Takes at least one part, all of which name records by their rows among all."""
        keys, scores = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((keys, -scores))
        return cls(keys[order], scores[order])

    def first(self, count: int) -> "Review":
        return Review(self.keys[:count], self.scores[:count])

    def without(self, pairs: Pairs) -> "Review":
        is_kept = pairs.find(Pairs(self.keys)) < 0
        return Review(self.keys[is_kept], self.scores[is_kept])

    def through(self, rows: Ints) -> "Review":
        """Names the records by their `rows` among all, in place of their positions here."""
        return Review(Pairs(self.keys).through(rows).keys, self.scores)

    def table(self, records: Records) -> pa.Table:
        columns = [*records.names_of(*split_keys(self.keys)), self.scores]
        return pa.table(columns, schema=REVIEW)

    def ranks(self, rows: Ints) -> Ints:
        """Gives numbers that rise as the review goes on, given the records' `rows` among all."""
        doubts = np.rint((1 - self.scores) * 10**SCORE_DECIMALS).astype(np.int64)
        return directed_keys(doubts, rows[split_keys(self.keys)[0]])

    def best_between_clusters(self, cluster_of: Ints, answered: Pairs) -> Ints:
        """Gives one pair's key for any two clusters that have no answer, since one settles all."""
        between = _between(Pairs(self.keys), cluster_of)
        kinds, firsts = np.unique(between, return_index=True)
        return self.keys[np.sort(firsts[~np.isin(kinds, _between(answered, cluster_of))])]


def lowest_score(threshold: float) -> float:
    return min(LOWEST_REVIEW_SCORE, threshold)


def likely(scored: Scored, threshold: float) -> Scored:
    return scored.take(np.flatnonzero(scored.scores >= lowest_score(threshold)))


def pairs_in_doubt(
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
    at = np.flatnonzero(is_open)
    if len(at):
        vetoes = vetoes_between(records, pairs.take(at), cluster_of, constraints, related)
        at = at[~np.logical_or.reduce([*vetoes.values()])]
    rounded = scores[at].astype(float).round(SCORE_DECIMALS)
    order = np.lexsort((pairs.keys[at], -rounded))
    return Review(pairs.keys[at][order], rounded[order])


def _between(pairs: Pairs, cluster_of: Ints) -> Ints:
    return pair_keys(cluster_of[pairs.left], cluster_of[pairs.right])
