"""Chooses the questions whose answers would teach the most.

Three kinds take turns: dedupe's picks, the pairs whose score is nearest a half, and the pairs that
settle a doubtful merge of two clusters. No two questions of a batch touch one cluster.
"""

from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.pairs import pair_keys
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.dedupe_adapter import DisagreementSampler

_POOL_PAIRS = 1_000
_SURE_EXAMPLES = 10
_MOST_DEDUPE_PICKS = 100


def choose_questions(
    candidates: Candidates,
    sampler: DisagreementSampler,
    answers: Constraints,
    scores: Floats,
    cluster_of: Ints,
    count: int,
    seed: int,
) -> list[int]:
    """Positions among the candidates, best first."""
    pairs = candidates.pairs
    answered = answers.labelled | answers.unsure
    is_open = answered.find(pairs) < 0
    doubt = np.minimum(scores, 1 - scores)
    by_doubt = np.flatnonzero(is_open)[np.argsort(-doubt[is_open], kind="stable")]
    turn = len(answered)

    uncertain = iter(by_doubt[: 200 * count].tolist())
    disagreeing = _dedupe_picks(candidates, sampler, answers, scores, by_doubt, seed + turn)
    merging = _doubtful_merges(candidates, scores, cluster_of, is_open)
    kinds = [uncertain, disagreeing, uncertain, disagreeing, merging]

    chosen: list[int] = []
    touched: set[int] = set()
    for kind in islice(cycle(kinds), turn % len(kinds), len(kinds) * (count + 1)):
        for position in kind:
            clusters = {cluster_of[pairs.left[position]], cluster_of[pairs.right[position]]}
            if not clusters & touched:
                chosen.append(position)
                touched |= clusters
                break
        if len(chosen) == count:
            break
    return chosen


def _dedupe_picks(
    candidates: Candidates,
    sampler: DisagreementSampler,
    answers: Constraints,
    scores: Floats,
    by_doubt: Ints,
    seed: int,
) -> Iterator[int]:
    """Its classifier needs both verdicts, so the surest pairs stand in until answers give them."""
    labelled = answers.labelled
    random = np.random.default_rng(seed)
    clear = by_doubt[len(by_doubt) // 20 :]
    sure_matches = random.permutation(clear[scores[clear] > 0.5])[:_SURE_EXAMPLES]
    sure_distincts = random.permutation(clear[scores[clear] < 0.5])[:_SURE_EXAMPLES]
    stand_ins = np.concatenate([sure_matches, sure_distincts])
    taught = np.concatenate([candidates.pairs.find(labelled), stand_ins])
    is_match = np.concatenate([answers.matches.find(labelled) >= 0, scores[stand_ins] > 0.5])
    return islice(
        sampler.picks(candidates, by_doubt[:_POOL_PAIRS], taught, is_match, seed),
        _MOST_DEDUPE_PICKS,
    )


def _doubtful_merges(
    candidates: Candidates, scores: Floats, cluster_of: Ints, is_open: Mask
) -> Iterator[int]:
    """For two clusters, their best pair; first where the most pairs hang on the most doubt."""
    left, right = cluster_of[candidates.pairs.left], cluster_of[candidates.pairs.right]
    between = np.flatnonzero(left != right)
    between = between[np.argsort(-scores[between], kind="stable")]
    keys = pair_keys(left[between], right[between])
    _, first, merge = np.unique(keys, return_index=True, return_inverse=True)
    mean = np.bincount(merge, scores[between]) / np.bincount(merge)
    unasked = np.bincount(merge, ~is_open[between]) == 0
    best, sizes = between[first], np.bincount(cluster_of)
    stake = sizes[left[best]] * sizes[right[best]] * mean * (1 - mean)
    yield from best[unasked][np.argsort(-stake[unasked], kind="stable")].tolist()
