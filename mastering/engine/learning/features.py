"""What a regression sees of each pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mastering.engine.comparing.measures import Measure
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.records import Records
from mastering.engine.learning.causes import CONTEXT, Cause, Term
from mastering.engine.learning.evidence import Evidence
from mastering.engine.learning.rivals import Rivals
from mastering.engine.learning.sources import ceiling_of

# Weights and rarities run to about ten; similarities stop at one. One penalty must suit both.
_LOG_SCALE = 10


@dataclass(frozen=True)
class Features:
    matrix: Floats
    """A row per pair."""
    causes: tuple[Cause, ...]
    """One per column."""

    def __getitem__(self, positions: Ints | Sequence[int]) -> Floats:
        return self.matrix[positions]


def features_of(
    records: Records,
    similarities: Similarities,
    centres: tuple[float, ...],
    evidence: Evidence | None,
) -> Features:
    """A similarity counts from its centre, where a missing one neither helps nor hurts."""
    causes, columns = zip(*_columns(records, similarities, centres, evidence), strict=True)
    return Features(np.array(columns, np.float32).T, causes)


def _columns(
    records: Records,
    similarities: Similarities,
    centres: tuple[float, ...],
    evidence: Evidence | None,
) -> Iterator[Term]:
    for (feature, values), centre in zip(similarities.values.items(), centres, strict=True):
        scale = _LOG_SCALE if feature.measure is Measure.RARITY else 1
        yield Cause.of(feature.attribute), np.where(np.isnan(values), 0, (values - centre) / scale)
    if evidence:
        for field, weights in zip(evidence.fields, evidence.weights(similarities), strict=True):
            yield Cause.of(field.feature.attribute), weights / _LOG_SCALE
        yield CONTEXT, np.log(ceiling_of(records, similarities.pairs, evidence.ceilings))
    if len(records.schema.sources) > 1:
        yield from ((Cause.of(None), leads) for leads in _leads(records, similarities))


def _leads(records: Records, similarities: Similarities) -> Iterator[Floats]:
    """Between sources, how far a pair is ahead of its rivals for each of its records."""
    rivals = Rivals(records, similarities.pairs)
    across = ~similarities.pairs.share(records.source_of)
    for feature, values in similarities.values.items():
        if feature.attribute is None:
            leads = rivals.leads(np.nan_to_num(values)) * across
            yield from (leads.min(axis=0), leads.max(axis=0))
