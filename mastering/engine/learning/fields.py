"""A field is one similarity, cut into bands, with the weight of evidence of each band.

A weight is log(m / u): how much likelier the band is among matches (m) than among other pairs (u).
"""

import numpy as np
from msgspec import Struct
from scipy.optimize import isotonic_regression

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.measures import Measure, measures_of
from mastering.engine.comparing.similarities import (
    WHOLE_RECORD,
    Feature,
    Similarities,
    main_feature,
)
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.schema import Tag

_BANDS = 10
_EQUAL = _BANDS
_MISSING = _BANDS + 1
# In this share of matches a value is simply wrong, so no one conflict can outweigh all the rest.
_WRONG_VALUES = 0.05


class Field(Struct, frozen=True):
    feature: Feature
    weights: tuple[float, ...]
    """For each band of similarity, and then for equal values."""
    equal: float
    """What equal values weigh besides their rarity."""
    vote: float
    """Below 1 for fields that say the same as others, such as a city and its postcode."""

    def weigh(self, similarities: Similarities, bands: Ints) -> Floats:
        weights = by_band(self.weights, bands)
        if self.feature.attribute is not None:
            # For equal values u is the value's own frequency: a rare name says more than Smith.
            equal = np.flatnonzero(bands == _EQUAL)
            weights[equal] = np.maximum(self.equal + _rarity(similarities, self.feature)[equal], 0)
        return weights * np.float32(self.vote)


def fit_field(feature: Feature, m: Floats, u: Floats, overall: Floats, vote: float) -> Field:
    """`overall` has the bands' shares among all pairs, matches included.

    Duplicates make a value look commoner than it is. Only its repeats among strangers are chance.
    """
    rising = isotonic_regression(np.log(m / u), weights=m + u).x
    equal = np.log(m[_EQUAL] * max(overall[_EQUAL] / u[_EQUAL], 1))
    return Field(feature, tuple(rising.tolist()), float(equal), vote)


def field_features(index: RecordIndex) -> list[Feature]:
    """The measure that suits each attribute best; with free text, the whole record's as well."""
    columns = index.columns.values()
    features = [main_feature(column) for column in columns]
    if all(column.tag is not Tag.GIVEN_NAME for column in columns):
        full_names = (column for column in columns if Measure.GIVEN_NAME in measures_of(column))
        features += [Feature(column.name, Measure.GIVEN_NAME) for column in full_names]
    if index.census.has_free_text:
        features += [WHOLE_RECORD, Feature(None, Measure.CODES)]
    return features


def bands_of(similarities: Similarities, feature: Feature) -> Ints:
    values = similarities.values[feature]
    # `minimum` keeps NaN, and `fmin` replaces it.
    bands: Ints = np.fmin(np.minimum(values * _BANDS, _BANDS - 1), _MISSING).astype(np.int8)
    if feature.attribute is not None:
        bands += (_rarity(similarities, feature) > 0) * (_EQUAL - bands)
    return bands


def by_band(weights: tuple[float, ...], bands: Ints) -> Floats:
    """A missing value weighs nothing."""
    return np.array([*weights, 0], np.float32).take(bands)


def shares(bands: Ints, counted: Floats | Mask) -> Floats:
    """How the counted pairs that have both values are spread over the bands."""
    counts = np.bincount(bands, counted, _MISSING + 1)[:_MISSING] + 0.5
    spread: Floats = counts / counts.sum()
    return spread


def match_shares(bands: Ints, matches: Floats, u: Floats) -> Floats:
    return (1 - _WRONG_VALUES) * shares(bands, matches) + _WRONG_VALUES * u


def votes(similarities: Similarities, features: list[Feature], non_matches: Mask) -> list[float]:
    """One over the sum of each field's positive correlations among the non-matches."""
    columns = (similarities.values[each][non_matches] for each in features)
    values = np.array([np.nan_to_num(each - mean_present(each)) for each in columns])
    values /= np.linalg.norm(values, axis=1, keepdims=True) + 1e-9
    shared = (values @ values.T).clip(min=0).sum(axis=1)
    return [float(1 / max(total, 1)) for total in shared]


def mean_present(values: Floats) -> float:
    present = values[~np.isnan(values)]
    return float(present.mean()) if len(present) else 0.0


def _rarity(similarities: Similarities, feature: Feature) -> Floats:
    return similarities.values[Feature(feature.attribute, Measure.RARITY)]
