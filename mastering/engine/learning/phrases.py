"""How the values of one pair compare, in plain words."""

from collections.abc import Mapping
from math import isclose, isnan, log, nan

from mastering.engine.comparing import dates, names
from mastering.engine.comparing.index import Column
from mastering.engine.comparing.measures import Measure, measures_of

Measured = Mapping[Measure, float]

_REASONS = {
    (Measure.GIVEN_NAME, names.NICKNAME): "a nickname",
    (Measure.GIVEN_NAME, names.INITIAL): "an initial",
    (Measure.GIVEN_NAME, names.SWAPPED): "names swapped",
    (Measure.EDITS, names.SWAPPED): "names swapped",
    (Measure.DATE, dates.TRANSPOSED): "day and month swapped",
    (Measure.DATE, dates.PARTLY_KNOWN): "agrees as far as it is known",
    (Measure.LOCAL_PART, 1.0): "same before the @",
    (Measure.CHOSEN, 1.0): "same by the chosen comparison",
}
_DEGREES = ((0.8, "nearly the same"), (0.55, "similar"), (0.0, "differs"))
_DEGREES_BY_MEASURE = {
    Measure.DISTANCE: ((0.7, "very near"), (0.45, "near"), (0.0, "far apart")),
    Measure.RATIO: ((0.95, "nearly the same"), (0.75, "similar"), (0.0, "differs")),
    Measure.DATE: ((0.85, "one digit differs"), (0.0, "differs")),
    Measure.PHONE: ((0.85, "nearly the same"), (0.0, "differs")),
}
_WHOLE_DEGREES = ((0.8, "very alike"), (0.55, "alike"), (0.3, "a little alike"), (0.0, "unlike"))
_RARE_HOLDERS = 5
_RARE_SHARE = 1e-3
_COMMON_SHARE = 1e-2


def attribute_phrase(column: Column, measured: Measured) -> str:
    main = measures_of(column)[0]
    if isnan(measured[Measure.RARITY]):
        return "missing"
    if measured[Measure.RARITY] > 0:
        return _same(column, measured[Measure.RARITY])
    if measured.get(Measure.STREET) == 1 and measured[Measure.HOUSE_NUMBER] == 0:
        return "same street, another number"
    degree = _degree(measured[main], _DEGREES_BY_MEASURE.get(main, _DEGREES))
    # Half of a full name says nothing when the rest of it differs.
    if degree != "differs" or main is not Measure.FULL_NAME:
        for (measure, value), reason in _REASONS.items():
            if isclose(measured.get(measure, 0), value, rel_tol=1e-5):
                return reason
    return "one is part of the other" if measured.get(Measure.CONTAINMENT, 0) > 0.999 else degree


def whole_record_phrase(measured: Measured) -> str:
    if isnan(measured.get(Measure.TRIGRAMS, nan)):
        return "missing"
    return _degree(measured[Measure.TRIGRAMS], _WHOLE_DEGREES)


def _same(column: Column, rarity: float) -> str:
    if rarity >= -log(max(_RARE_SHARE, min(_RARE_HOLDERS / column.bulk.filled, 0.1))):
        return "same, and rare"
    is_common = rarity < -log(max(_COMMON_SHARE, _RARE_HOLDERS / column.bulk.filled))
    return "same, but common" if is_common else "same"


def _degree(similarity: float, degrees: tuple[tuple[float, str], ...]) -> str:
    return next((words for lowest, words in degrees if similarity >= lowest), degrees[-1][1])
