"""Says how the values of one pair compare, in plain words."""

from collections.abc import Mapping
from math import isclose, isnan, log

from mastering.engine.comparing.index import Column
from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.variants import Variant
from mastering.engine.core.measures import Measure
from mastering.engine.core.schema import Tag

Measured = Mapping[Measure, float]

_OF_VARIANTS = {
    Variant.NICKNAME: "a nickname",
    Variant.INITIAL: "an initial",
    Variant.SWAPPED: "names swapped",
    Variant.SHORTENED: "the same but for some words",
    Variant.ABBREVIATION: "an abbreviation",
    Variant.ACRONYM: "an acronym",
    Variant.TRANSPOSED: "day and month swapped",
    Variant.PARTLY_KNOWN: "agrees as far as it is known",
}
_OF_FULL_AGREEMENT = {
    Measure.LOCAL_PART: "same before the @",
    Measure.CHOSEN: "same by the chosen comparison",
}
_BY_LEVEL = (
    "differs",
    "differs",
    "a little alike",
    "similar",
    "one is part of the other",
    "nearly the same",
)
_OF_PLACES = ("far apart", "far apart", "near", "near", "very near", "very near")
_OF_THE_WHOLE = ("unlike", "unlike", "a little alike", "alike", "alike", "very alike", "very alike")
_RARE_HOLDERS = 5
_RARE_SHARE = 1e-3
_COMMON_SHARE = 1e-2


def attribute_phrase(column: Column, measured: Measured) -> str:
    phrase = _value_phrase(column, measured)
    if measured.get(Measure.GENERATION) == Level.DIFFERENT:
        return f"{phrase}; not the same Jr. or Sr."
    has_other_form = measured.get(Measure.LEGAL_FORM) == Level.DIFFERENT
    return f"{phrase}; another legal form" if has_other_form else phrase


def _value_phrase(column: Column, measured: Measured) -> str:
    if isnan(measured[Measure.LEVEL]):
        return "missing"
    level = Level(int(measured[Measure.LEVEL]))
    if level is Level.EQUAL:
        return _same(column, measured[Measure.IDF])
    if measured.get(Measure.STREET) == 1 and measured[Measure.HOUSE_NUMBER] == 0:
        return "same street, another number"
    if level >= Level.CONTAINED:
        if variant := Variant(int(measured.get(Measure.VARIANT, Variant.NONE))):
            return _OF_VARIANTS[variant]
        for measure, phrase in _OF_FULL_AGREEMENT.items():
            if isclose(measured.get(measure, 0), 1, rel_tol=1e-5):
                return phrase
    if level >= Level.ALIKE and measured.get(Measure.NUMBERS) == Level.DIFFERENT:
        return "similar, with another number"
    return (_OF_PLACES if column.tag is Tag.COORDINATES else _BY_LEVEL)[level]


def whole_record_phrase(measured: Measured) -> str:
    level = measured[Measure.LEVEL]
    return "missing" if isnan(level) else _OF_THE_WHOLE[int(level)]


def _same(column: Column, idf: float) -> str:
    if idf >= -log(max(_RARE_SHARE, min(_RARE_HOLDERS / column.totals.filled, 0.1))):
        return "same, and rare"
    is_common = idf < -log(max(_COMMON_SHARE, _RARE_HOLDERS / column.totals.filled))
    return "same, but common" if is_common else "same"
