"""Builds what a regression sees of each pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.measures import Measure
from mastering.engine.core.records import Records
from mastering.engine.learning.causes import CONTEXT, Cause, Term
from mastering.engine.learning.crowding import BestMatches, with_leads
from mastering.engine.learning.fellegi_sunter import Observed, UnsupervisedModel
from mastering.engine.learning.sources import ceiling_of

# Weights run to about ten; similarities stop at one. One penalty must suit both.
_LOG_SCALE = 10
_LEVELS = (Measure.LEVEL, Measure.NUMBERS, Measure.CODES, Measure.LEGAL_FORM)


@dataclass(frozen=True)
class Features:
    matrix: Floats
    """The matrix has a row for each pair."""
    causes: tuple[Cause, ...]
    """Each column of the matrix has its cause here."""

    def __getitem__(self, positions: Ints | Sequence[int]) -> Floats:
        return self.matrix[positions]


def features_of(
    records: Records,
    similarities: Similarities,
    model: UnsupervisedModel,
    observed: Observed,
    best: BestMatches,
) -> Features:
    """Builds the features.

    A missing value is 0 in every column, so that it neither helps nor hurts.
    """
    causes, columns = zip(*_columns(records, similarities, model, observed, best), strict=True)
    return Features(np.array(columns, np.float32).T, causes)


def _columns(
    records: Records,
    similarities: Similarities,
    model: UnsupervisedModel,
    observed: Observed,
    best: BestMatches,
) -> Iterator[Term]:
    for (feature, values), centre in zip(similarities.values.items(), model.centres, strict=True):
        if feature.measure not in (Measure.IDF, Measure.GENERATION):
            scale = Level.EQUAL if feature.measure in _LEVELS else 1
            yield Cause.of(feature.attribute), np.nan_to_num((values - centre) / scale)
    for cause, weights in model.match_weights(observed):
        yield cause, weights / _LOG_SCALE
    yield CONTEXT, np.log(ceiling_of(observed.source_pairs, model.ceilings))
    if len(records.schema.sources) > 1:
        yield from ((Cause.of(None), leads) for leads in _leads(records, similarities, best))


def count_between_sources(model: UnsupervisedModel) -> int:
    """Counts the last columns, which only records of several sources have."""
    return 2 * len(with_leads(model.features))


def _leads(records: Records, similarities: Similarities, best: BestMatches) -> Iterator[Floats]:
    """Yields how far a pair between sources leads its competitors, for each of its records."""
    across = ~similarities.pairs.share(records.source_of)
    for feature in with_leads(similarities.values):
        leads = best.leads(records, similarities, feature) * across
        yield from (leads.min(axis=0), leads.max(axis=0))
