"""The only module that imports dedupe: its disagreement sampling, over our pairs and features.

dedupe asks where its classifier sees a match that its learnt blocking rules would miss, and
otherwise spreads questions over the range of scores. Its stock set-up samples and compares pairs
of its own and indexes every field, which takes minutes; here it gets a ready pool, and plain
predicates over a small sample.
"""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from dedupe import labeler, predicates, training

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.values import first
from mastering.engine.learning.candidates import Candidates

_SAMPLED_RECORDS = 400
_MOST_ATTRIBUTES = 8
_MOST_MATCHES = 60
_PREDICATE_CHARACTERS = 100
_PREDICATES = (
    predicates.wholeFieldPredicate,
    predicates.firstTokenPredicate,
    predicates.firstTwoTokensPredicate,
    predicates.sameFiveCharStartPredicate,
    predicates.alphaNumericPredicate,
    predicates.commonTwoTokens,
    predicates.fingerprint,
)

_Record = dict[str, str | None]


class _Pair(tuple[_Record, _Record]):
    """A pair as dedupe wants it, which remembers its place among the candidates."""

    position: int


class DisagreementSampler:
    def __init__(self, index: RecordIndex, seed: int) -> None:
        self._values = index.records.values
        columns = [each for each in index.columns.values() if each.chance_of_agreeing < 0.2]
        columns.sort(key=lambda column: -column.filled)
        self._attributes = [column.name for column in columns[:_MOST_ATTRIBUTES]]
        rows = np.random.default_rng(seed).permutation(len(index.records))[:_SAMPLED_RECORDS]
        sample = dict(enumerate(self._records(rows)))
        rules = [
            predicates.StringPredicate(f, name) for name in self._attributes for f in _PREDICATES
        ]
        self._rule_learner = training.DedupeBlockLearner(rules, sample, sample)

    def picks(
        self, candidates: Candidates, pool: Ints, taught: Ints, is_match: Mask, seed: int
    ) -> Iterator[int]:
        """Positions from `pool`, in the order that dedupe would ask them after `taught`."""
        if is_match.all() or not is_match.any() or not len(pool):
            return

        def features(pairs: Sequence[Any]) -> Floats:
            return candidates.features[[pair.position for pair in pairs]].astype(float)

        pairs = self._pairs(candidates, pool)
        learner = labeler.DisagreementLearner()
        learner.rng = np.random.default_rng(seed)
        learner._candidates = list(pairs)
        learner.matcher = labeler.MatchLearner(features, list(pairs))
        learner.blocker = labeler.BlockLearner()
        learner.blocker._candidates = list(pairs)
        learner.blocker.block_learner = self._rule_learner
        learner.matcher.fit(self._pairs(candidates, taught), is_match.astype(int).tolist())
        matches = self._pairs(candidates, taught[is_match][:_MOST_MATCHES])
        # dedupe fails when none of the rules that it has seen pairs for covers any match.
        if (
            not self._rule_learner.cover(matches).keys()
            & self._rule_learner.comparison_cover.keys()
        ):
            return
        learner.blocker.fit(matches, [1] * len(matches))
        random.seed(seed)  # dedupe also draws from the global generator
        while len(learner):
            picked: Any = learner.pop()
            yield picked.position

    def _pairs(self, candidates: Candidates, positions: Ints) -> list[_Pair]:
        lefts = self._records(candidates.pairs.left[positions])
        rights = self._records(candidates.pairs.right[positions])
        pairs = [_Pair(both) for both in zip(lefts, rights, strict=True)]
        for pair, position in zip(pairs, positions.tolist(), strict=True):
            pair.position = position
        return pairs

    def _records(self, rows: Ints) -> list[_Record]:
        records: list[_Record] = [{} for _ in rows]
        for name in self._attributes:
            values = first(self._values[name].take(rows)).to_pylist()
            for record, value in zip(records, values, strict=True):
                record[name] = value and value[:_PREDICATE_CHARACTERS]
        return records
