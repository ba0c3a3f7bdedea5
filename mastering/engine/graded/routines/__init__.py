"""Lists the comparison routines. Each scores two values from 0 to 100; equal values score 100."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pyarrow as pa

from mastering.engine.comparing.edits import without
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.pairs import pair_keys, split_keys
from mastering.engine.core.values import (
    crossings,
    dictionary_encode,
    gather,
    offsets_of,
    owners,
)
from mastering.engine.graded.routines import common, companies, people, places
from mastering.engine.kernels.integers import numbered
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import blank_to_null, clean_text, without_dots


class Routine(StrEnum):
    ABSOLUTE = "ABSOLUTE"
    PARTIAL1 = "PARTIAL1"
    BUSNAME = "BUSNAME"
    STREETS = "STREETS"
    HOUSENO = "HOUSENO"
    GIVENNAME = "GIVENNAME"
    SURNAME = "SURNAME"
    POSTCODE = "POSTCODE"
    DATE = "DATE"
    SPELLING = "SPELLING"

    @property
    def scoring(self) -> "Scoring":
        return _SCORING[self]


@dataclass(frozen=True)
class Scoring:
    summary: str
    one_blank: int
    both_blank: int
    unequal: Callable[[pa.Array, Ints, Ints, Lookups], Floats] | None = None
    """Scores pairs of texts that differ. Without it they score 0."""
    unequal_scores: Sequence[int] = (0,)
    """These are all the scores that it can give."""
    tidy: Callable[[pa.Array], pa.Array] | None = None
    """Comes first. What it leaves empty is blank."""
    reads_written: bool = False
    """Tells whether it reads values as written.

    Cleaning removes what these routines score: abbreviations, and the hyphen of a range.
    """

    @property
    def possible(self) -> set[int]:
        return {100, self.one_blank, self.both_blank, *self.unequal_scores}


_SCORING = {
    Routine.ABSOLUTE: Scoring("Equal or not.", 0, 0),
    Routine.PARTIAL1: Scoring(
        "Equal, blank or different. Zeros are blank.", 75, 65, tidy=lambda x: without(x, "^[0 ]+$")
    ),
    Routine.BUSNAME: Scoring(
        "Business names, word by word.",
        50,
        50,
        companies.business_name_scores,
        companies.BUSINESS_NAME_SCORES,
    ),
    Routine.STREETS: Scoring(
        "Street names, by abbreviations, typos and sound.",
        80,
        88,
        places.street_scores,
        places.STREET_SCORES,
        lambda texts: clean_text(without_dots(texts)),
        reads_written=True,
    ),
    Routine.HOUSENO: Scoring(
        "House numbers and ranges. Zeros are blank.",
        99,
        98,
        places.house_number_scores,
        places.HOUSE_NUMBER_SCORES,
        places.house_numbers,
        reads_written=True,
    ),
    Routine.GIVENNAME: Scoring(
        "Given names, with nicknames and initials.",
        common.BLANK,
        common.BLANK,
        people.given_name_scores,
        people.GIVEN_NAME_SCORES,
    ),
    Routine.SURNAME: Scoring(
        "Surnames, with double names, typos and sound.",
        common.BLANK,
        common.BLANK,
        people.surname_scores,
        people.SURNAME_SCORES,
    ),
    Routine.POSTCODE: Scoring(
        "Postal codes, with typos and nearby areas.",
        common.BLANK,
        common.BLANK,
        places.postal_code_scores,
        places.POSTAL_CODE_SCORES,
    ),
    Routine.DATE: Scoring(
        "Dates, with swapped day and month, and typos.",
        common.BLANK,
        common.BLANK,
        people.date_scores,
        people.DATE_SCORES,
    ),
    Routine.SPELLING: Scoring(
        "Any text, by the share of characters that agree.",
        common.BLANK,
        common.BLANK,
        common.spelling_scores,
        (*common.UNLIKE, *common.ALIKE_BY_SPELLING),
    ),
}


class Scorer:
    """Applies one routine to the values of all records.

    Two records score by their best two values.
    """

    def __init__(self, routine: Routine, values: pa.ListArray, lookups: Lookups) -> None:
        self._scoring, self._lookups = routine.scoring, lookups
        if self._scoring.tidy:
            values = changed(values, self._scoring.tidy)
        encoded = dictionary_encode(values.flatten())
        self._texts, self._codes = encoded.dictionary, encoded.indices.to_numpy()
        self._offsets = offsets_of(values)
        self.is_blank = np.diff(self._offsets) == 0

    def scores(self, left: Ints, right: Ints) -> Ints:
        scoring = self._scoring
        blanks = self.is_blank[left].astype(np.uint8) + self.is_blank[right]
        scores: Ints = np.array([0, scoring.one_blank, scoring.both_blank], np.uint8)[blanks]
        pair, lefts, rights = crossings(self._offsets, left, right)
        one, other = self._codes[lefts], self._codes[rights]
        differ = one != other
        if scoring.unequal and differ.any():
            # Each distinct pair of values is compared once, and only their texts are taken apart.
            key_of, firsts = numbered(keys := pair_keys(one[differ], other[differ]))
            end_of, first_ends = numbered(ends := np.concatenate(split_keys(keys[firsts])))
            texts, places = self._texts.take(ends[first_ends]), np.split(end_of, 2)
            found = scoring.unequal(texts, places[0], places[1], self._lookups).astype(np.uint8)
            np.maximum.at(scores, pair[differ], found[key_of])
        scores[pair[~differ]] = 100
        return scores


def changed(values: pa.ListArray, change: Callable[[pa.Array], pa.Array]) -> pa.ListArray:
    """Changes each distinct text once, and leaves it out if nothing remains of it."""
    encoded = dictionary_encode(values.flatten())
    texts = blank_to_null(change(encoded.dictionary)).take(encoded.indices)
    return gather(owners(values), texts, len(values))
