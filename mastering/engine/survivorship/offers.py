"""Works out what each record offers its golden record.

A value that is unfit to compare may still be fit to keep. Only fillers are never offered.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.caching import cached_property
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import as_mask, offsets_of, owners
from mastering.engine.preparing.bad_values import Reason, is_placeholder
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.preparing.text import fold

_ROLES = (
    "^(ACCOUNTS?|ADMIN|BILLING|CONTACT|[EI]NQUIRIES|HELLO|INFO|KONTAKT|MAIL|OFFICE|ORDERS"
    "|RESERVATIONS?|SALES|SERVICE|SUPPORT|TEAM)@"
)
_NAME_TAGS = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME)


class Quality(IntEnum):
    FILLER = 0
    """It stands for no value, or a manager has marked it as bad."""
    DOUBTFUL = 1
    """It is kept only for want of another, as an unreadable phone or a default birthdate is."""
    COMMON = 2
    """It is real, but says little of who the record is: `info@`, a switchboard, `$0.00`."""
    GOOD = 3


@dataclass(frozen=True)
class Offers:
    """Holds the offers for one attribute.

    A record with several values offers the first of its best.
    """

    originals: Records
    prepared: Prepared
    attribute: str

    @cached_property
    def every_text(self) -> pa.Array:
        """Gives all the records' values as written, end to end."""
        return self._values.flatten()

    @cached_property
    def every_owner(self) -> Ints:
        return owners(self._values)

    @cached_property
    def every_quality(self) -> Ints:
        qualities = np.full(len(self.every_text), Quality.GOOD, np.int8)
        if self._is_cleaned:
            qualities[self._bad_places] = self._qualities_of_bad()
        else:  # In a column that is not compared, None or Declined may be meant.
            encoded = self.every_text.dictionary_encode()
            is_doubtful = is_placeholder(encoded.dictionary, self._lookups)
            qualities[is_doubtful[encoded.indices.to_numpy()]] = Quality.DOUBTFUL
        return qualities

    @cached_property
    def quality(self) -> Ints:
        """Rates each record's offer. A record with no value counts as having a filler."""
        qualities = np.zeros(len(self._values), np.int8)
        if self._has_several:
            np.maximum.at(qualities, self.every_owner, self.every_quality)
        else:
            qualities[self.every_owner] = self.every_quality
        return qualities

    @cached_property
    def is_sound(self) -> Mask:
        """Tells whether each record has a value that is neither a filler nor doubtful."""
        return self.quality > Quality.DOUBTFUL

    def texts(self, rows: Ints) -> pa.Array:
        """Gives these records' offers as written. A row of -1 has none."""
        return self.every_text.take(_or_null(self._places[rows]))

    def cleaned(self, rows: Ints) -> pa.Array:
        """Gives the same in a form in which two spellings of a value are equal."""
        if not self._is_cleaned:
            return fold(self.texts(rows))
        places, cleaned = self._places[rows], self.prepared.records.values[self.attribute]
        is_good = (places >= 0) & (self.quality[rows] == Quality.GOOD)
        good = cleaned.flatten().take(pa.array(offsets_of(cleaned)[rows], mask=~is_good))
        if not (is_bad := (places >= 0) & ~is_good).any():
            return good
        at = pc.index_in(places[is_bad], pa.array(self._bad_places))
        bad = pc.coalesce(self._bad["cleaned"].take(at), self._bad["value"].take(at))
        return pc.replace_with_mask(good, is_bad, bad.combine_chunks())

    @cached_property
    def _places(self) -> Ints:
        """Gives the place of each record's offer in `every_text`, or -1.

        One more -1 at the end serves the row -1.
        """
        qualities, places = self.every_quality, np.full(len(self._values) + 1, -1, np.int32)
        if not self._has_several:
            np.copyto(
                places[:-1], offsets_of(self._values)[:-1], where=self.quality > Quality.FILLER
            )
            return places
        is_best = (qualities == self.quality[self.every_owner]) & (qualities > Quality.FILLER)
        last_first = np.flatnonzero(is_best)[::-1]
        places[self.every_owner[last_first]] = last_first
        return places

    def _qualities_of_bad(self) -> Ints:
        tag = self.originals.schema.tag_of(self.attribute)
        written, cleaned, reasons = (
            self._bad[name].combine_chunks() for name in ("value", "cleaned", "reason")
        )

        def are(*wanted: Reason) -> Mask:
            return as_mask(pc.is_in(reasons, pa.array(map(str, wanted))))

        def fit(texts: pa.Array, pattern: str) -> Mask:
            return as_mask(pc.match_substring_regex(texts, pattern, ignore_case=True))

        is_void = is_placeholder(written, self._lookups) | ~fit(written, r"[\pL\pN]")
        first_that_applies = [
            (are(Reason.MARKED) | is_void, Quality.FILLER),
            (are(Reason.PLACEHOLDER) & (tag is Tag.NUMBER), Quality.COMMON),
            (are(Reason.PLACEHOLDER) & (tag in _NAME_TAGS), Quality.DOUBTFUL),  # John Doe
            (are(Reason.JUNK_EMAIL) & fit(cleaned, _ROLES), Quality.COMMON),
            (are(Reason.PLACEHOLDER, Reason.JUNK_EMAIL), Quality.FILLER),
            (are(Reason.SHARED) & (tag is Tag.BIRTHDATE), Quality.DOUBTFUL),
            (are(Reason.SHARED), Quality.COMMON),
        ]
        cases, qualities = zip(*first_that_applies, strict=True)
        found: Ints = np.select(cases, qualities, Quality.DOUBTFUL)
        return found

    @cached_property
    def _bad(self) -> pa.Table:
        ignored = self.prepared.ignored
        return ignored.filter(pc.equal(ignored["attribute"], self.attribute))

    @cached_property
    def _bad_places(self) -> Ints:
        starts = offsets_of(self._values)[self._bad["row"].to_numpy()]
        places: Ints = starts + self._bad["place"].to_numpy()
        return places

    @cached_property
    def _has_several(self) -> bool:
        return bool((self.every_owner[1:] == self.every_owner[:-1]).any())

    @property
    def _values(self) -> pa.ListArray:
        return self.originals.values[self.attribute]

    @property
    def _is_cleaned(self) -> bool:
        return self.attribute in self.prepared.records.values

    @property
    def _lookups(self) -> Lookups:
        return Lookups(self.originals.schema.lookups)


def _or_null(places: Ints) -> pa.Array:
    return pa.array(places, mask=places < 0)
