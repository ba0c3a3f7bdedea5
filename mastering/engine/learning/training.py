"""Trains the model on people's decisions.

Its prior is the unsupervised model, in the form of pairs with the verdict of that model's clusters.
They weigh as some labels, so the first real ones change little, and they fade as more arrive.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Constraints
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.model import UNTRAINED, Model
from mastering.engine.learning.regression import Examples, fit_regression

_TYPICAL_PAIRS_WEIGHT = 25
_DOUBTFUL_PAIRS_WEIGHT = 8
_LABEL_NOISE = 0.06
_ENOUGH_LABELS = 30
_LABELS_OF_ONE_KIND = 10
_MOST_LOPSIDED = 5
_SAMPLED_PAIRS = 500


def train(
    candidates: Candidates,
    constraints: Constraints,
    clusterer: Callable[[Floats], Ints],
    seed: int,
    start: Model = UNTRAINED,
) -> Model:
    """Fits a model to the decisions. The candidates must include every labelled pair.

    `clusterer` takes scores. A model to `start` from, which other labels have taught, takes the
    unsupervised one's place.
    """
    decided = [each for each in decided_examples(candidates, constraints) if len(each.positions)]
    if not decided:
        return start
    together = candidates.pairs.share(clusterer(start.score(candidates)))
    return fit_model(
        candidates, decided, [*pseudo_labels(candidates, together, seed, start)], start
    )


def fit_model(
    candidates: Candidates,
    decided: Sequence[Examples],
    pseudo: Sequence[Examples],
    start: Model = UNTRAINED,
) -> Model:
    """Fits the correction.

    The first labels are the hardest pairs and would mislead, so it starts small.

    Labels that are nearly all of one kind only push every score one way, and count as few.
    """
    # What the one-to-one constraint explains of a verdict must not be learnt as well.
    log_odds = candidates.competition.constrained(start.log_odds(candidates))
    regression = fit_regression([*decided, *pseudo], log_odds, candidates.features)
    kinds = [sum(x.weight * (x.is_match == said).sum() for x in decided) for said in (True, False)]
    effective = float(min(sum(kinds), _LABELS_OF_ONE_KIND + _MOST_LOPSIDED * min(kinds)))
    if regression is None:
        return start
    return Model(regression.shrunk(min(1, effective / _ENOUGH_LABELS)).after(start.regression))


def decided_examples(candidates: Candidates, constraints: Constraints) -> Iterator[Examples]:
    """Yields the labels, and the pairs in and between approved clusters.

    A cluster is worth about a label.
    """
    pairs, lock_of, labelled = candidates.pairs, constraints.lock_of, constraints.labelled
    is_match = constraints.matches.find(labelled) >= 0
    yield Examples(pairs.find(labelled), is_match, 1, _LABEL_NOISE)
    if locks := int(lock_of.max()) + 1:
        approved = (lock_of[pairs.left] >= 0) & (lock_of[pairs.right] >= 0)
        approved[pairs.find(labelled)] = False
        for verdict in (True, False):
            positions = np.flatnonzero(approved & (pairs.share(lock_of) == verdict))
            weight = min(locks / 2 / max(len(positions), 1), 1)
            yield Examples(positions, np.full(len(positions), verdict), weight)


def pseudo_labels(
    candidates: Candidates, together: Mask, seed: int, start: Model = UNTRAINED
) -> Iterator[Examples]:
    """Yields typical pairs of each verdict, and doubtful ones that steady the boundary."""
    scores = start.score(candidates).astype(float)
    for chances, weight in (
        (together, _TYPICAL_PAIRS_WEIGHT),
        (~together, _TYPICAL_PAIRS_WEIGHT),
        (scores * (1 - scores), _DOUBTFUL_PAIRS_WEIGHT),
    ):
        positions = sample(chances, seed)
        yield Examples(positions, together[positions], weight / _SAMPLED_PAIRS)


def sample(chances: Floats | Mask, seed: int) -> Ints:
    """Draws positions of pairs at even steps along their chances. A likely pair may repeat."""
    reach = np.cumsum(chances, dtype=float)
    if not len(reach) or not reach[-1]:
        return np.empty(0, int)
    steps = np.arange(_SAMPLED_PAIRS) + np.random.default_rng(seed).random()
    drawn: Ints = np.searchsorted(reach, steps * reach[-1] / _SAMPLED_PAIRS)
    return drawn
