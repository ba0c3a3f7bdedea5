"""The model that needs no labels: Fellegi-Sunter weights, fitted by a few steps of EM.

A field's weight is log(m / u): how much likelier its similarity is among matches (m) than among
random pairs (u). EM starts from mutual nearest neighbours, and stops early because it drifts.
"""

from typing import Literal

import numpy as np
from msgspec import Struct
from scipy.optimize import isotonic_regression
from scipy.special import expit

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import (
    WHOLE_RECORD,
    Feature,
    Measure,
    Similarities,
    compare,
)
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.learning.rivals import Rivals

_BANDS = 10
_EXACT = _BANDS
_MISSING = _BANDS + 1
_STEPS = 4
_RANDOM_PAIRS = 50_000
_FEWEST_RECORDS_TO_FIT = 30
_PLAIN_THRESHOLD = 0.7
_PLAIN_STEEPNESS = 20


class Field(Struct, frozen=True):
    feature: Feature
    weights: tuple[float, ...]
    """For each band of similarity, then for equal values, then 0 for a missing one."""
    log_m_exact: float
    vote: float
    """Below 1 for fields that say the same as others, such as a city and its postcode."""

    def weigh(self, similarities: Similarities, bands: Ints) -> Floats:
        weights = np.array(self.weights, np.float32)[bands]
        if self.feature.attribute is not None:
            # For equal values u is the value's own frequency: a rare name says more than Smith.
            exact = bands == _EXACT
            rarity = similarities.values[Feature(self.feature.attribute, Measure.RARITY)]
            weights[exact] = np.maximum(self.log_m_exact + rarity[exact], 0)
        return weights * np.float32(self.vote)


class Baseline(Struct, frozen=True):
    fields: tuple[Field, ...] = ()
    """With none, there was too little to fit, and the whole record's similarity decides."""
    prior_log_odds: float = 0
    format: Literal[1] = 1

    def weights(self, similarities: Similarities) -> list[Floats]:
        return [
            each.weigh(similarities, _bands(similarities, each.feature)) for each in self.fields
        ]

    def log_odds(self, similarities: Similarities, rivals: Rivals) -> Floats:
        if not self.fields:
            whole = np.nan_to_num(similarities.values[WHOLE_RECORD])
            return rivals.shared_out(_PLAIN_STEEPNESS * (whole - _PLAIN_THRESHOLD))
        return rivals.shared_out(np.sum(self.weights(similarities), axis=0) + self.prior_log_odds)


def fit_baseline(
    index: RecordIndex, similarities: Similarities, seed: int, progress: Progress = unwatched
) -> Baseline:
    records, pairs = index.records, similarities.pairs
    if len(index.columns) < 2 or len(records) < _FEWEST_RECORDS_TO_FIT or not len(pairs):
        return Baseline()
    features = _features(index)
    random = compare(
        index, _random_pairs(records, seed), lambda _, done: progress("Learning", done)
    )
    chance = [_shares(_bands(random, feature), np.ones(len(random.pairs))) for feature in features]
    bands = [_bands(similarities, feature) for feature in features]
    rivals = Rivals(records, pairs)
    # A source repeats itself more exactly than it repeats another, which would skew m.
    teaching = records.source_of[pairs.left] != records.source_of[pairs.right]
    if not teaching.any():
        teaching[:] = True
    scores: Floats = _surest_pairs(similarities, rivals, teaching).astype(float)
    model = Baseline()
    for _ in range(_STEPS):
        votes = _votes(similarities, features, scores < 0.5)
        fields = [
            _field(feature, _shares(band, scores * teaching), u, vote)
            for feature, band, u, vote in zip(features, bands, chance, votes, strict=True)
        ]
        model = Baseline(
            tuple(fields), float(np.log((scores.sum() + 1) / _possible_pairs(records)))
        )
        scores = expit(model.log_odds(similarities, rivals))
    return model


def _features(index: RecordIndex) -> list[Feature]:
    features = []
    for column in index.columns.values():
        textual = Measure.EDITS if column.is_short else Measure.TRIGRAMS
        features.append(
            Feature(column.name, Measure.RATIO if column.tag is Tag.NUMBER else textual)
        )
    if any(
        each.filled > len(each.codes) / 2 and not each.is_short for each in index.columns.values()
    ):
        features += [WHOLE_RECORD, Feature(None, Measure.CODES)]
    return features


def _bands(similarities: Similarities, feature: Feature) -> Ints:
    values = similarities.values[feature]
    bands = np.where(np.isnan(values), _MISSING, np.minimum(values * _BANDS, _BANDS - 1))
    if feature.attribute is not None:
        bands[similarities.values[Feature(feature.attribute, Measure.RARITY)] > 0] = _EXACT
    return bands.astype(np.int8)


def _shares(bands: Ints, weights: Floats) -> Floats:
    counts = np.bincount(bands, weights, _MISSING + 1)[:_MISSING] + 0.5
    shares: Floats = counts / counts.sum()
    return shares


def _field(feature: Feature, m: Floats, u: Floats, vote: float) -> Field:
    rising = isotonic_regression(np.log(m / u), weights=m + u).x
    return Field(feature, (*rising.tolist(), 0), float(np.log(m[_EXACT])), vote)


def _votes(similarities: Similarities, features: list[Feature], non_matches: Mask) -> list[float]:
    """One over the sum of each field's positive correlations among the non-matches."""
    rows = np.flatnonzero(non_matches)[:: len(non_matches) // _RANDOM_PAIRS + 1]
    values = np.array([similarities.values[feature][rows] for feature in features], np.float64)
    present = ~np.isnan(values)
    means = np.nansum(values, axis=1) / present.sum(axis=1).clip(min=1)
    centred = np.nan_to_num(values - means[:, None])
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
    shared = (centred @ centred.T).clip(min=0).sum(axis=1)
    return [float(1 / max(total, 1)) for total in shared]


def _surest_pairs(similarities: Similarities, rivals: Rivals, among: Mask) -> Mask:
    """The better half of the pairs whose records are each other's nearest."""
    whole = np.nan_to_num(similarities.values[WHOLE_RECORD])
    mutual: Mask = among & (rivals.leads(whole).min(axis=0) >= 0)
    return mutual & (whole >= np.median(whole[mutual]))


def _random_pairs(records: Records, seed: int) -> Pairs:
    left, right = np.random.default_rng(seed).integers(len(records), size=(2, _RANDOM_PAIRS))
    allowed = records.may_pair(left, right)
    return Pairs.of(left[allowed], right[allowed])


def _possible_pairs(records: Records) -> float:
    sizes = np.bincount(records.source_of[records.duplicate_free])
    return float(len(records) * (len(records) - 1) - sizes @ (sizes - 1)) / 2
