"""Trains the model that scores pairs: logistic regression on labels and on the clusters' verdicts.

The baseline's clusters lend pseudo-labels that together weigh as a few real labels. They
carry the model while labels are few or all of one kind, and fade as labels arrive.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.decisions import Constraints
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.model import Model, opinion
from mastering.engine.learning.regression import Examples, Regression, fit_regression, sample

_TYPICAL_PAIRS_WEIGHT = 10
_DOUBTFUL_PAIRS_WEIGHT = 8
_OPINION_SCALE = 2.5
_LABELS_FOR_A_FULL_SAY = 60
_LABELS_OF_ONE_KIND = 10
_MOST_LOPSIDED = 5
_SLIPS = 0.06
_TRAINED_THRESHOLD = 0.42


def train(
    candidates: Candidates,
    constraints: Constraints,
    clusterer: Callable[[Floats, float], Ints],
    seed: int,
    progress: Progress = unwatched,
) -> Model:
    """The candidates must include every labelled pair. `clusterer` takes scores and a threshold."""
    model = Model()
    decided = [each for each in decided_examples(candidates, constraints) if len(each.positions)]
    if not decided:
        return model
    progress("Training", 0)
    scores = model.score(candidates)
    together = candidates.pairs.share(clusterer(scores, model.threshold))
    pseudo = list(pseudo_labels(scores, together, seed))
    return fit_model(candidates, decided, pseudo, model.rivalry(candidates)) or model


def fit_model(
    candidates: Candidates, decided: Sequence[Examples], pseudo: Sequence[Examples], rivalry: Floats
) -> Model | None:
    """The first labels are the hardest pairs and would mislead, so their say starts slowly.

    Labels that are nearly all of one kind only push every score one way, and count as few.
    What `rivalry` explains of a verdict is not learnt as well, or scores would pay for it twice.
    """
    scaled = opinion(candidates) / _OPINION_SCALE
    fitted = fit_regression(
        [*decided, *pseudo], candidates.features, scaled, offsets=rivalry, prior=opinion(candidates)
    )
    if fitted is None:
        return None
    kinds = [sum(x.weight for x in decided if x.is_match == said) for said in (True, False)]
    heard = min(sum(kinds), _LABELS_OF_ONE_KIND + _MOST_LOPSIDED * min(kinds))
    say = min(1, heard / _LABELS_FOR_A_FULL_SAY) ** 2
    *coefficients, trust = (say * each for each in fitted.coefficients)
    return Model(
        Regression(tuple(coefficients), say * fitted.intercept),
        trust=1 - say + trust / _OPINION_SCALE,
        threshold=(1 - say) * Model().threshold + say * _TRAINED_THRESHOLD,
    )


def decided_examples(candidates: Candidates, constraints: Constraints) -> Iterator[Examples]:
    """The labels; and the pairs in and between approved clusters, a cluster worth about a label."""
    pairs, lock_of = candidates.pairs, constraints.lock_of
    yield Examples(pairs.find(constraints.matches), True, len(constraints.matches), _SLIPS)
    yield Examples(pairs.find(constraints.distincts), False, len(constraints.distincts), _SLIPS)
    if locks := int(lock_of.max()) + 1:
        approved = (lock_of[pairs.left] >= 0) & (lock_of[pairs.right] >= 0)
        approved[pairs.find(constraints.labelled)] = False
        for is_match in (True, False):
            positions = np.flatnonzero(approved & (pairs.share(lock_of) == is_match))
            yield Examples(positions, is_match, min(locks / 2, len(positions)))


def pseudo_labels(scores: Floats, together: Mask, seed: int) -> Iterator[Examples]:
    """Typical pairs of each verdict, and doubtful ones, which keep the boundary from wandering."""
    doubt = scores * (1 - scores)
    for is_match in (True, False):
        side = together == is_match
        yield Examples(sample(side, seed), is_match, _TYPICAL_PAIRS_WEIGHT)
        yield Examples(sample(side * doubt, seed), is_match, _DOUBTFUL_PAIRS_WEIGHT)
