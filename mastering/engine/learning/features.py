"""What a regression sees of each pair."""

from collections.abc import Iterator

import numpy as np

from mastering.engine.comparing.similarities import Measure, Similarities
from mastering.engine.core.arrays import Floats
from mastering.engine.core.records import Records
from mastering.engine.learning.evidence import Evidence
from mastering.engine.learning.fields import centred
from mastering.engine.learning.rivals import Rivals
from mastering.engine.learning.sources import ceiling_of

# Weights and rarities run to about ten; similarities stop at one. One penalty must suit both.
_LOG_SCALE = 10


def feature_matrix(
    records: Records, similarities: Similarities, evidence: Evidence | None, *more: Floats
) -> Floats:
    """A row per pair, with `more` as its last columns."""
    return np.array([*_columns(records, similarities, evidence), *more], np.float32).T


def _columns(
    records: Records, similarities: Similarities, evidence: Evidence | None
) -> Iterator[Floats]:
    for feature, values in similarities.values.items():
        yield centred(values) / (_LOG_SCALE if feature.measure is Measure.RARITY else 1)
    if evidence:
        yield from (weights / _LOG_SCALE for weights in evidence.weights(similarities))
        yield np.log(ceiling_of(records, similarities.pairs, evidence.ceilings))
    if len(records.schema.sources) > 1:
        yield from _leads(records, similarities)


def _leads(records: Records, similarities: Similarities) -> Iterator[Floats]:
    """Between sources, how far a pair is ahead of its rivals for each of its records."""
    rivals = Rivals(records, similarities.pairs)
    across = ~similarities.pairs.share(records.source_of)
    for feature, values in similarities.values.items():
        if feature.attribute is None:
            leads = rivals.leads(np.nan_to_num(values)) * across
            yield from (leads.min(axis=0), leads.max(axis=0))
