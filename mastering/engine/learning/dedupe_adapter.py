"""Calls dedupe's disagreement sampling and blocking rules. No other module imports dedupe.

dedupe asks where its classifier sees a match that its learnt blocking rules would miss, and
otherwise spreads questions over the range of scores. Its stock set-up samples and compares pairs
of its own and indexes every field, which takes minutes; here it gets a ready pool, and plain
predicates over a small sample.
"""

import logging
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa
from dedupe import labeler, predicates, training

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.values import first
from mastering.engine.learning.candidates import Candidates

logger = logging.getLogger(__name__)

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
_MOST_MATCHES_FOR_RULES = 300
# The predicates that a term of the blocking model can stand for.
_AS_TERMS: dict[Any, str | int] = {
    predicates.wholeFieldPredicate: "value",
    predicates.firstTokenPredicate: "first word",
    predicates.fingerprint: "sorted names",
    predicates.doubleMetaphone: "sound",
    predicates.sameThreeCharStartPredicate: 3,
    predicates.sameFiveCharStartPredicate: 5,
    predicates.sameSevenCharStartPredicate: 7,
}

_Record = dict[str, str | None]
_drawing = Lock()


class _Pair(tuple[_Record, _Record]):
    """Presents a pair as dedupe wants it, and remembers its place among the candidates."""

    position: int


class DisagreementSampler:
    def __init__(self, index: RecordIndex, seed: int) -> None:
        self._values = index.records.values
        self._attributes = _telling_attributes(index)
        sample = dict(enumerate(self._records(_sampled_rows(index, seed))))
        rules = [
            predicates.StringPredicate(f, name) for name in self._attributes for f in _PREDICATES
        ]
        self._rule_learner = training.DedupeBlockLearner(rules, sample, sample)

    def picks(
        self, candidates: Candidates, pool: Ints, taught: Ints, is_match: Mask, seed: int
    ) -> Iterator[int]:
        """Yields positions from `pool`, in the order that dedupe would ask them after `taught`."""
        if not len(pool):
            return
        if is_match.all() or not is_match.any():
            logger.warning("dedupe picks no questions until it has a match and a distinct pair.")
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
            logger.warning("dedupe picks no questions, as none of its rules covers a match.")
            return
        learner.blocker.fit(matches, [1] * len(matches))
        generator = random.Random(seed)
        while len(learner):
            with _drawing_from(generator, labeler):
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
        return _as_dicts(self._values, self._attributes, rows)


def learn_rules(index: RecordIndex, matches: Pairs, seed: int) -> list[list[tuple[str, str | int]]]:
    """Learns the cheapest rules that cover the matches: attributes, and what must agree."""
    attributes = _telling_attributes(index)
    chosen = np.random.default_rng(seed).permutation(len(matches))[:_MOST_MATCHES_FOR_RULES]
    lefts, rights = (
        _as_dicts(index.records.values, attributes, rows[chosen])
        for rows in (matches.left, matches.right)
    )
    # dedupe drops a rule that pairs nothing in its sample, so the matches go in too.
    others = _as_dicts(index.records.values, attributes, _sampled_rows(index, seed))
    sample = dict(enumerate([*lefts, *rights, *others]))
    rules = [predicates.StringPredicate(f, name) for name in attributes for f in _AS_TERMS]
    learner = training.DedupeBlockLearner(rules, sample, sample)
    examples = list(zip(lefts, rights, strict=True))
    covering = learner.cover(examples).keys() & learner.comparison_cover.keys()
    if not covering:
        return []
    # From 100 matches on, dedupe builds conjunctions from samples of five of these, or fails.
    kind: Any = "random forest" if len(covering) >= 5 else "simple"
    with _drawing_from(random.Random(seed), training):
        learnt = learner.learn(examples, 1.0, index_predicates=False, candidate_types=kind)
    return [[(part.field, _AS_TERMS[part.func]) for part in rule] for rule in learnt]


@contextmanager
def _drawing_from(generator: random.Random, module: Any) -> Iterator[None]:
    """Lends a generator to a module of dedupe's, which would draw from the whole program's."""
    with _drawing:
        module.random = generator
        try:
            yield
        finally:
            module.random = random


def _telling_attributes(index: RecordIndex) -> list[str]:
    columns = [each for each in index.columns.values() if each.chance_of_agreeing < 0.2]
    columns.sort(key=lambda column: -column.filled)
    return [column.name for column in columns[:_MOST_ATTRIBUTES]]


def _sampled_rows(index: RecordIndex, seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(len(index.records))[:_SAMPLED_RECORDS]


def _as_dicts(
    values: Mapping[str, pa.ListArray], attributes: list[str], rows: Ints
) -> list[_Record]:
    records: list[_Record] = [{} for _ in rows]
    for name in attributes:
        for record, value in zip(records, first(values[name].take(rows)).to_pylist(), strict=True):
            record[name] = value and value[:_PREDICATE_CHARACTERS]
    return records
