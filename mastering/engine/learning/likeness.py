"""Scores for data that is too small or too plain to weigh: how alike the records look."""

from collections.abc import Iterator

import numpy as np

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.measures import Measure
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.arrays import Floats
from mastering.engine.learning.causes import Cause, Term
from mastering.engine.learning.households import differ_in_person

_THRESHOLD = 0.7
_EDITS_THRESHOLD = 0.78
_CONFLICT_PENALTY = 0.3
_STEEPNESS = 20


def likeness_log_odds(index: RecordIndex, similarities: Similarities) -> Floats:
    total: Floats = np.sum([term for _, term in likeness_terms(index, similarities)], axis=0)
    return total


def likeness_terms(index: RecordIndex, similarities: Similarities) -> Iterator[Term]:
    """One typo spoils most trigrams of a short value, so few edits in every value will also do."""
    margin = similarities.likeness() - _THRESHOLD
    margin = np.maximum(margin, _least_alike_value(similarities) - _EDITS_THRESHOLD)
    margin[differ_in_person(index.records.schema, similarities)] -= _CONFLICT_PENALTY
    yield Cause.of(None), _STEEPNESS * margin


def _least_alike_value(similarities: Similarities) -> Floats:
    """Its edit similarity, or 0 if any attribute is missing or too long to have one."""
    values = similarities.values
    attributes = {feature.attribute for feature in values} - {None}
    edits = [
        np.nan_to_num(values[feature]) for feature in values if feature.measure is Measure.EDITS
    ]
    if not edits or len(edits) < len(attributes):
        return np.zeros(len(similarities.pairs))
    least: Floats = np.min(edits, axis=0)
    return least
