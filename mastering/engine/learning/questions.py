"""Chooses the questions whose answers would teach the most.

Three kinds take turns: dedupe's picks, the pairs whose score is nearest a half, and the pairs that
settle a doubtful merge of two clusters. Before them all come the merges that an answer has made
and a second should confirm. No two questions of a batch touch one cluster, and none is an exact
copy of a pair that has been answered.
"""

from collections.abc import Iterator
from itertools import chain, cycle, islice
from typing import TYPE_CHECKING

import numpy as np

from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import Pairs, pair_keys, split_keys
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.merges import doubtful_merges, unconfirmed_merges

if TYPE_CHECKING:
    from mastering.engine.learning.dedupe_adapter import DisagreementSampler

_POOL_PAIRS = 1_000
_UNCERTAIN_A_QUESTION = 200
_SURE = 0.9
_SURE_EXAMPLES = 10
_MOST_DEDUPE_PICKS = 100


def choose_questions(
    candidates: Candidates,
    sampler: "DisagreementSampler",
    answers: Constraints,
    scores: Floats,
    group_of: Ints,
    count: int,
    seed: int,
) -> list[tuple[int, int]]:
    """Chooses pairs to ask about, the best first.

    `group_of` is a clustering that leaves the matches out.
    """
    pairs, cluster_of = candidates.pairs, joined_by(answers.matches, group_of)
    answered = answers.labelled | answers.unsure
    turn = len(answered)
    doubt = np.minimum(scores, 1 - scores)
    original_of = candidates.index.original_of
    asked = Pairs.of(original_of[answered.left], original_of[answered.right])
    originals = pair_keys(original_of[pairs.left], original_of[pairs.right])
    doubt[asked.find(Pairs(originals)) >= 0] = -1
    by_doubt = _highest(doubt, max(_POOL_PAIRS, _UNCERTAIN_A_QUESTION * count))

    uncertain = iter(pairs.keys[by_doubt].tolist())
    picks = _dedupe_picks(candidates, sampler, answers, scores, by_doubt, seed + turn)
    disagreeing = (int(pairs.keys[position]) for position in picks)
    merging = doubtful_merges(pairs, scores, cluster_of, answered)
    confirming = unconfirmed_merges(pairs, scores, group_of, answers)
    touched: set[int] = set()
    taken = set(asked.keys.tolist())

    def untouched(keys: Iterator[int]) -> Iterator[tuple[int, int]]:
        for key in keys:
            left, right = map(int, split_keys(np.array(key)))
            clusters = cluster_of[left], cluster_of[right]
            original = int(pair_keys(original_of[[left]], original_of[[right]])[0])
            if touched.isdisjoint(clusters) and original not in taken:
                taken.add(original)
                touched.update(clusters)
                yield left, right

    chosen = list(islice(untouched(confirming), count))
    # The first merge is picked out of turn, or lesser questions would always take its clusters.
    merges = chain([*islice(untouched(merging), 1)], untouched(merging))
    kinds = [*[untouched(uncertain), untouched(disagreeing)] * 2, merges]
    turns = islice(cycle(kinds), turn % len(kinds), len(kinds) * (count + 1))
    chosen += islice(filter(None, (next(kind, None) for kind in turns)), count - len(chosen))
    return chosen


def joined_by(matches: Pairs, group_of: Ints) -> Ints:
    """Gives each record's cluster once the matches have joined their records' groups."""
    joined = Pairs.of(group_of[matches.left], group_of[matches.right])
    return joined.components(int(group_of.max()) + 1)[group_of]


def _highest(values: Floats, count: int) -> Ints:
    """Gives the positions of the `count` highest values from 0 up, the highest first."""
    least = np.partition(values, -count)[-count] if len(values) > count else 0
    at = np.flatnonzero(values >= max(least, 0))
    return at[np.argsort(-values[at], kind="stable")][:count]


def _dedupe_picks(
    candidates: Candidates,
    sampler: "DisagreementSampler",
    answers: Constraints,
    scores: Floats,
    by_doubt: Ints,
    seed: int,
) -> Iterator[int]:
    """Yields the pairs that dedupe picks.

    Its classifier needs both verdicts, so the surest pairs stand in until answers give them.
    """
    labelled = answers.labelled
    random = np.random.default_rng(seed)
    sure = (np.flatnonzero(each) for each in (scores > _SURE, scores < 1 - _SURE))
    stand_ins = np.concatenate(
        [random.choice(each, min(len(each), _SURE_EXAMPLES), replace=False) for each in sure]
    )
    taught = np.concatenate([candidates.pairs.find(labelled), stand_ins])
    is_match = np.concatenate([answers.matches.find(labelled) >= 0, scores[stand_ins] > 0.5])
    return islice(
        sampler.picks(candidates, by_doubt[:_POOL_PAIRS], taught, is_match, seed),
        _MOST_DEDUPE_PICKS,
    )
