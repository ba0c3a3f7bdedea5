"""Takes each measure of two values."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from mastering.engine.comparing import codes, companies, contacts, dates, names, quantities
from mastering.engine.comparing.chosen import chosen_similarities
from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.comparing.index import Column
from mastering.engine.comparing.variants import Resemblance, Variant
from mastering.engine.comparing.vectors import containments, cosines
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.caching import cached_property
from mastering.engine.core.measures import Measure
from mastering.engine.core.schema import Tag, Tokenizer
from mastering.engine.preparing.lookups import Lookups

_OF_TEXT = (Measure.TRIGRAMS, Measure.WORDS, Measure.CONTAINMENT, Measure.TRIGRAM_CONTAINMENT)
BY_TOKENS = (*_OF_TEXT, Measure.CODES, Measure.CODE_TRIGRAMS, Measure.SHORT_NUMBERS, Measure.CHOSEN)
"""These measures may weigh a token by how rare it is among all the records."""

_BY_SPELLING: dict[Measure, Callable[[pa.Array, Ints, Ints], Floats]] = {
    Measure.EDITS: edit_similarities,
    Measure.LAST_WORD: names.last_word_similarities,
    Measure.LOCAL_PART: contacts.local_part_similarities,
    Measure.PHONE: contacts.phone_similarities,
    Measure.REGISTRATION: codes.registration_similarities,
    Measure.HOUSE_NUMBER: contacts.same_house_numbers,
    Measure.STREET: contacts.street_similarities,
    Measure.DAYS: dates.date_closeness,
    Measure.RATIO: quantities.ratios,
    Measure.DISTANCE: quantities.place_closeness,
}


def measures_of(column: Column) -> tuple[Measure, ...]:
    """Gives the measures that suit a column. The first is the one that says the most by itself."""
    if column.attribute.tokenizer or column.attribute.similarity:
        return (Measure.CHOSEN,)
    return column.tag.spec.measures or ((Measure.EDITS, *_OF_TEXT) if column.is_short else _OF_TEXT)


class ValuePairs:
    """Holds pairs of one column's distinct values, and takes each measure of them once."""

    def __init__(self, column: Column, left: Ints, right: Ints, lookups: Lookups) -> None:
        self.column, self.left, self.right, self._lookups = column, left, right, lookups
        self._measured: dict[Measure, Floats] = {}
        self._variants: dict[Measure, Ints] = {}

    def __getitem__(self, measure: Measure) -> Floats:
        if measure not in self._measured:
            self._measured[measure] = self._take(measure)
        return self._measured[measure]

    def variants(self, measure: Measure) -> Ints:
        """Gives the `Variant` that the measure found each pair to be."""
        none = np.full(len(self[measure]), Variant.NONE, np.int8)
        return self._variants.get(measure, none)

    def where(self, kept: Mask) -> "ValuePairs":
        at = np.flatnonzero(kept)
        some = ValuePairs(self.column, self.left[at], self.right[at], self._lookups)
        some._measured = {measure: each[at] for measure, each in self._measured.items()}
        some._variants = {measure: each[at] for measure, each in self._variants.items()}
        return some

    @cached_property
    def _spelled(self) -> tuple[pa.Array, Ints, Ints]:
        """Takes apart only the values in these pairs, so that a few pairs cost little."""
        if len(self.left) > len(self.column.texts) / 2:
            return self.column.texts, self.left, self.right
        is_used = np.zeros(len(self.column.texts), bool)
        is_used[self.left] = is_used[self.right] = True
        place = np.cumsum(is_used, dtype=np.int32) - 1
        return self.column.texts.filter(is_used), place[self.left], place[self.right]

    def _take(self, measure: Measure) -> Floats:
        column, left, right = self.column, self.left, self.right
        match measure:
            case Measure.IDF:
                return np.minimum(column.idf[left], column.idf[right])
            case Measure.GIVEN_NAME:
                return self._noted(
                    measure, names.compare_given_names(*self._spelled, self._lookups)
                )
            case Measure.FULL_NAME:
                return self._noted(measure, names.compare_full_names(*self._spelled))
            case Measure.COMPANY_NAME:
                return self._noted(measure, companies.compare_company_names(*self._spelled))
            case Measure.DATE:
                return self._noted(measure, dates.compare_dates(*self._spelled))
            case Measure.VARIANT:
                spelled = (each for each in measures_of(column) if each not in BY_TOKENS)
                found: Floats = np.max([np.zeros(len(left)), *map(self.variants, spelled)], axis=0)
                return found
            case Measure.NUMBERS:
                return codes.number_levels(*self._spelled, are_addresses=column.tag is Tag.ADDRESS)
            case Measure.CODES:
                return codes.code_levels(column, left, right)
            case Measure.CHOSEN:
                return chosen_similarities(column, left, right)
            case Measure.CONTAINMENT:
                return containments(column.vectors(Tokenizer.WORDS), left, right)
            case Measure.TRIGRAM_CONTAINMENT:
                return containments(column.vectors(Tokenizer.TRIGRAMS), left, right)
            case Measure.TRIGRAMS | Measure.WORDS:
                return cosines(column.vectors(Tokenizer(measure)), left, right)
        return _BY_SPELLING[measure](*self._spelled)

    def _noted(self, measure: Measure, found: Resemblance) -> Floats:
        self._variants[measure] = found.variants
        return found.similarities
