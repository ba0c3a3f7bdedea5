"""Learns from random pairs how often strangers agree by accident, and on what at once."""

from collections.abc import Collection

import numpy as np

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.measures import Measure
from mastering.engine.core.roles import Role
from mastering.engine.core.schema import Tag
from mastering.engine.learning import priors
from mastering.engine.learning.fellegi_sunter import MISSING, Comparison, levels_of
from mastering.engine.learning.priors import PRIORS

_NAMES = (Role.NAME, Role.COMPANY, Role.ORGANISATION)
_UNSEEN_PAIRS = 0.3
"""This is added to each level's count, since few random pairs reach the higher ones."""


def level_matrix(random: Similarities, features: Collection[Feature]) -> Ints:
    """Gives the level of each random pair, in a row for each comparison."""
    levels = np.array([levels_of(random, each) for each in features], np.int16)
    return levels.reshape(len(features), len(random.pairs))


def fit_comparisons(
    index: RecordIndex, roles: dict[Feature, Role], levels: Ints, strangers: Floats
) -> tuple[Comparison, ...]:
    """Fits each comparison's u. Each random pair counts by its chance of being `strangers`."""
    is_own = np.array([PRIORS[role].is_own for role in roles.values()], bool)
    comparisons = []
    for (feature, role), seen, discount in zip(
        roles.items(), levels, _discounts(levels, strangers, is_own), strict=True
    ):
        counts = np.bincount(seen, strangers, MISSING + 1)[:MISSING]
        unseen, coincidence, filled = np.full(MISSING, _UNSEEN_PAIRS), None, 0
        if feature.attribute is not None and feature.measure is Measure.LEVEL:
            column = index.columns[feature.attribute]
            coincidence = column.tag.spec.coincidence
            coincidence = priors.NAME_COINCIDENCE if role in _NAMES else coincidence
            # A value has some ten near spellings, which are rarer than few random pairs can show.
            unseen[Level.CONTAINED :] = min(_UNSEEN_PAIRS, 10 * coincidence * (counts.sum() + 1))
            filled = column.totals.filled
            if column.tag is Tag.EMAIL:
                unseen += priors.NEARLY_THE_SAME_EMAIL * counts.sum()
        if role in _NAMES:
            counts = np.minimum(counts, counts.sum() * np.array(priors.MOST_U_OF_A_NAME))
        u = tuple(((counts + unseen) / (counts + unseen).sum()).tolist())
        comparisons.append(Comparison(feature, role, u, coincidence, filled, float(discount)))
    return tuple(comparisons)


def _discounts(levels: Ints, strangers: Floats, is_own: Mask) -> Floats:
    """Gives one over the sum of each comparison's positive correlations with all of them.

    What names a member gives up nothing to what its group shares.
    """
    weights = (levels != MISSING) * strangers.astype(np.float32)
    means = (weights * levels).sum(axis=1, keepdims=True) / (
        weights.sum(axis=1, keepdims=True) + 1e-9
    )
    centred = (levels - means) * weights
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
    noise = 2 / np.sqrt(strangers.sum() + 1)
    correlations = (centred @ centred.T - noise).clip(min=0)
    np.fill_diagonal(correlations, 1)
    correlations[np.ix_(is_own, ~is_own)] = 0
    discounts: Floats = 1 / correlations.sum(axis=1)
    return discounts
