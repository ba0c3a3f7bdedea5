"""Which measures suit each tag, and how each is taken of two values."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import partial

import numpy as np
import pyarrow as pa

from mastering.engine.comparing import contacts, dates, names, quantities
from mastering.engine.comparing.chosen import chosen_similarities
from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.comparing.index import Column
from mastering.engine.comparing.vectors import containments, cosines
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.schema import Tag, Tokenizer
from mastering.engine.preparing.lookups import Lookups


class Measure(StrEnum):
    """All but rarity run from 0 for nothing alike to 1 for the same."""

    RARITY = "rarity"
    """0 unless the values are equal; then minus the log of the share of others that hold it."""
    TRIGRAMS = "trigrams"
    WORDS = "words"
    CONTAINMENT = "containment"
    EDITS = "edits"
    GIVEN_NAME = "given name"
    FULL_NAME = "full name"
    LOCAL_PART = "local part"
    PHONE = "phone"
    HOUSE_NUMBER = "house number"
    STREET = "street"
    DATE = "date"
    DAYS = "days"
    RATIO = "ratio"
    DISTANCE = "distance"
    CODES = "codes"
    SHORT_NUMBERS = "short numbers"
    CHOSEN = "chosen"


_BY_TAG = {
    Tag.GIVEN_NAME: (Measure.GIVEN_NAME, Measure.EDITS, Measure.TRIGRAMS),
    Tag.SURNAME: (Measure.EDITS, Measure.TRIGRAMS),
    Tag.FULL_NAME: (Measure.FULL_NAME, Measure.GIVEN_NAME, Measure.TRIGRAMS, Measure.WORDS),
    Tag.EMAIL: (Measure.LOCAL_PART, Measure.TRIGRAMS),
    Tag.PHONE: (Measure.PHONE,),
    Tag.ADDRESS: (Measure.EDITS, Measure.TRIGRAMS, Measure.HOUSE_NUMBER, Measure.STREET),
    Tag.BIRTHDATE: (Measure.DATE, Measure.DAYS),
    Tag.DATE: (Measure.DATE, Measure.DAYS),
    Tag.NUMBER: (Measure.RATIO,),
    Tag.COORDINATES: (Measure.DISTANCE,),
    **dict.fromkeys(
        (Tag.POSTAL_CODE, Tag.STATE, Tag.COUNTRY, Tag.GENDER, Tag.TITLE, Tag.SUFFIX),
        (Measure.EDITS,),
    ),
}
_OF_TEXT = (Measure.TRIGRAMS, Measure.WORDS, Measure.CONTAINMENT)
BY_TOKENS = (*_OF_TEXT, Measure.CODES, Measure.SHORT_NUMBERS, Measure.CHOSEN)
"""These may weigh a token by how rare it is among all the records."""

_BY_SPELLING: dict[Measure, Callable[[pa.Array, Ints, Ints], Floats]] = {
    Measure.EDITS: edit_similarities,
    Measure.FULL_NAME: names.full_name_similarities,
    Measure.LOCAL_PART: contacts.local_part_similarities,
    Measure.PHONE: contacts.phone_similarities,
    Measure.HOUSE_NUMBER: contacts.same_house_numbers,
    Measure.STREET: contacts.street_similarities,
    Measure.DATE: dates.date_similarities,
    Measure.DAYS: dates.date_closeness,
    Measure.RATIO: quantities.ratios,
    Measure.DISTANCE: quantities.place_closeness,
}


def measures_of(column: Column) -> tuple[Measure, ...]:
    """Besides rarity. The first is the one that says the most by itself."""
    if column.attribute.tokenizer or column.attribute.similarity:
        return (Measure.CHOSEN,)
    return _BY_TAG.get(column.tag, (Measure.EDITS, *_OF_TEXT) if column.is_short else _OF_TEXT)


def measure_values(
    column: Column, measures: Iterable[Measure], left: Ints, right: Ints, lookups: Lookups
) -> Iterator[tuple[Measure, Floats]]:
    """For pairs of the column's distinct values."""
    # Only the values in these pairs are taken apart, so that a few pairs cost little.
    is_used = np.zeros(len(column.texts), bool)
    is_used[left] = is_used[right] = True
    texts, place = column.texts.filter(is_used), np.cumsum(is_used, dtype=np.int32) - 1
    by_spelling = _BY_SPELLING | {
        Measure.GIVEN_NAME: partial(names.given_name_similarities, lookups=lookups)
    }
    for measure in measures:
        if measure is Measure.RARITY:
            yield measure, column.rarities[left] * (left == right)
        elif measure in by_spelling:
            yield measure, by_spelling[measure](texts, place[left], place[right])
        elif measure is Measure.CHOSEN:
            yield measure, chosen_similarities(column, left, right)
        elif measure is Measure.CONTAINMENT:
            yield measure, containments(column.vectors(Tokenizer.WORDS), left, right)
        else:
            yield measure, cosines(column.vectors(Tokenizer(measure)), left, right)
