"""Scores for data that is too small or too plain to weigh: how alike the records look."""

import numpy as np
from scipy.special import expit

from mastering.engine.comparing.similarities import WHOLE_RECORD, Measure, Similarities
from mastering.engine.core.arrays import Floats
from mastering.engine.core.records import Records
from mastering.engine.learning.households import differ_in_person
from mastering.engine.learning.rivals import Rivals

_THRESHOLD = 0.7
_EDITS_THRESHOLD = 0.78
_CONFLICT_PENALTY = 0.3
_STEEPNESS = 20


def likeness_scores(records: Records, similarities: Similarities) -> Floats:
    """One typo spoils most trigrams of a short value, so few edits in every value will also do."""
    margin = np.nan_to_num(similarities.values[WHOLE_RECORD]) - _THRESHOLD
    margin = np.maximum(margin, _least_alike_value(similarities) - _EDITS_THRESHOLD)
    margin[differ_in_person(records.schema, similarities)] -= _CONFLICT_PENALTY
    scores: Floats = expit(Rivals(records, similarities.pairs).shared_out(_STEEPNESS * margin))
    return scores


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
