"""Relatives: a third kind of pair, beside matches and strangers.

They agree on surname, address and phone as often as matches do, so those fields cannot tell a match
from a relative. What can is whatever each person has for themselves.
"""

import numpy as np
from msgspec import Struct
from scipy.special import expit

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.measures import Measure
from mastering.engine.comparing.similarities import Feature, Similarities
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.learning.fields import Field, by_band, shares

_SIGNS_OF_PEOPLE = {Tag.GIVEN_NAME, Tag.FULL_NAME, Tag.BIRTHDATE}
_SIGNS_OF_HOMES = {Tag.ADDRESS, Tag.PHONE, Tag.POSTAL_CODE}
_NEVER_SHARED = {Tag.BIRTHDATE, Tag.GENDER}
_SELDOM_SHARED = {Tag.EMAIL, Tag.FULL_NAME, Tag.IDENTIFIER, Tag.SUFFIX}
_NAMESAKES = 0.05
_CONFLICT = 0.64


class Relatives(Struct, frozen=True):
    shifts: tuple[tuple[float, ...], ...]
    """For each field and band, what a relative's weight adds to a match's."""
    prior_log_odds: float

    def log_odds(self, match_weight: Floats, bands: list[Ints]) -> Floats:
        """Of being relatives rather than strangers."""
        shifted: Floats = sum(map(by_band, self.shifts, bands), match_weight)
        return shifted + self.prior_log_odds

    def discounted(self, weights: list[Floats], bands: list[Ints]) -> list[Floats]:
        """Each field's weight against strangers or against relatives, by how likely each are."""
        related = expit(self.log_odds(np.sum(weights, axis=0), bands))
        return [
            (1 - related) * weight - related * by_band(shift, band)
            for weight, shift, band in zip(weights, self.shifts, bands, strict=True)
        ]


def has_people(index: RecordIndex) -> bool:
    return any(column.tag in _SIGNS_OF_PEOPLE for column in index.columns.values())


def has_households(index: RecordIndex) -> bool:
    return has_people(index) and any(each.tag in _SIGNS_OF_HOMES for each in index.columns.values())


def differ_in_person(schema: Schema, similarities: Similarities) -> Mask:
    """The pairs whose given names or birthdates plainly conflict."""
    conflict = np.zeros(len(similarities.pairs), bool)
    for feature, values in similarities.values.items():
        is_birthdate = _tag(schema, feature) is Tag.BIRTHDATE and feature.measure is Measure.DATE
        if is_birthdate or feature.measure is Measure.GIVEN_NAME:
            conflict |= values < _CONFLICT
    return conflict


def fit_shift(
    schema: Schema, field: Field, bands: Ints, m: Floats, u: Floats, related: Floats | None
) -> tuple[float, ...]:
    """From the tags at first, and from how likely each pair is to be `related` once that is known.

    Given names and birthdates are never learnt: they are what keeps this class from being matches.
    """
    tag = _tag(schema, field.feature)
    if field.feature.measure is Measure.GIVEN_NAME:
        among_relatives = (1 - _NAMESAKES) * u + _NAMESAKES * m
    elif tag in _NEVER_SHARED:
        among_relatives = u
    elif related is not None:
        among_relatives = shares(bands, related)
    else:
        among_relatives = u if tag in _SELDOM_SHARED else m
    return tuple((field.vote * np.log(among_relatives / m)).tolist())


def _tag(schema: Schema, feature: Feature) -> Tag:
    return next(
        (each.tag for each in schema.attributes if each.name == feature.attribute), Tag.TEXT
    )
