"""Resolves the names in a rule set: an attribute, a tag, or a part of an address or name."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import without
from mastering.engine.core.arrays import Ints
from mastering.engine.core.names import visible
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.core.values import gather, owners
from mastering.engine.graded.routines import Routine, Scorer, changed
from mastering.engine.graded.routines.places import bare_streets, house_numbers
from mastering.engine.graded.rules import GradedComparison
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.headers import header_words
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.names import name_parts
from mastering.engine.preparing.text import clean_text, replaced_where, squeeze, without_dots

HOUSE_NUMBER, STREET_NAME, PO_BOX, UNIT = "house_number", "street_name", "po_box", "unit"
NATIONAL_ID = "national_id"
PARTS: dict[str, tuple[Tag, ...]] = {
    HOUSE_NUMBER: (Tag.ADDRESS,),
    STREET_NAME: (Tag.ADDRESS,),
    PO_BOX: (Tag.ADDRESS, Tag.ADDRESS_2),
    UNIT: (Tag.ADDRESS, Tag.ADDRESS_2),
    NATIONAL_ID: (),
    **dict.fromkeys((Tag.GIVEN_NAME, Tag.SURNAME, Tag.SUFFIX), (Tag.FULL_NAME,)),
}
"""Each part is cut from the first attribute of these tags, unless it has its own."""
_HEADERS = {
    HOUSE_NUMBER: r"\b(street|house) n(o|umber)\b",
    # Other identifiers may be an account's or an order's, which several people share.
    NATIONAL_ID: r"\b(ssn|soc(ial)? sec(urity)?|national (id|insurance)|passport n(o|umber))\b",
}

_NUMBER = r"^\s*#?(?P<number>\d+(?:-?\pL)?(?: ?\p{Pd} ?\d+)?(?: \d/\d)?)(?:[\s,]|$)"
_NUMBER_LAST = r"(?i)^(\D*[^\s\d,#])[\s,]+(\d+ ?\pL?)$"
_NUMBERED_ROAD = r"(?i)\b(BOX|HIGHWAY|HWY|POSTFACH|ROUTE|RTE|RR|LOT|COUNTY ROAD)\.? \d"
_UNIT = (
    r"(?i)(?:\b(?:APARTMENT|APT|SUITE|STE|UNIT|ROOM|RM|FLAT)\b[. #]*|\S *# *|^#?)"
    r"(?P<unit>[\pL-]{0,2}\d[\w-]*|\pL)\.?$"
)
_AFTER_THE_STREET = (
    r"(?is)(#|\b(APARTMENT|APT|SUITE|STE|UNIT|ROOM|RM|FLAT|FLOOR|FL|BUILDING|BLDG)\b"
    r"|\b(P\.? ?O\.? ?|POST OFFICE )B(OX)?\b).*"
)


class Origin(NamedTuple):
    attributes: tuple[str, ...]
    """There are none if the project has nothing of the kind. Then every record is blank."""
    part: str = ""

    def __str__(self) -> str:
        names = " or ".join(self.attributes)
        return f"{self.part.replace('_', ' ')} of {names}" if self.part and names else names


def origin_of(name: str, schema: Schema) -> Origin | None:
    """Resolves a name, or gives None if it means nothing.

    Of several names with | between them, the first that is there counts.
    """
    if any(each.name == name for each in schema.cleaned):
        return Origin((name,))
    meant = [each for part in name.split("|") if (each := _origin(_loosely(part), schema))]
    return next((each for each in meant if each.attributes), meant[0] if meant else None)


def _origin(name: str, schema: Schema) -> Origin | None:
    named = [each.name for each in schema.cleaned if _loosely(each.name) == name]
    tagged = [each.name for each in schema.cleaned if each.tag == name]
    headed = [
        each
        for each in schema.tagged(Tag.IDENTIFIER)
        if name in _HEADERS and re.search(_HEADERS[name], header_words(each))
    ]
    if found := named or tagged or headed:
        return Origin((found[0],))
    if name in PARTS:
        return Origin(tuple(each for tag in PARTS[name] for each in schema.tagged(tag)[:1]), name)
    return Origin(()) if name in tuple(Tag) else None


def _loosely(name: str) -> str:
    return "_".join(visible(name).casefold().replace("_", " ").split())


class Values:
    """Makes the values that a rule set names, for all records, once each."""

    def __init__(self, usable: Records, prepared: Records) -> None:
        """`usable` has the original values, less the bad ones."""
        self._usable, self.records = usable, prepared
        self._lookups = Lookups(prepared.schema.lookups)
        self._made: dict[tuple[Origin, bool], pa.ListArray] = {}
        self._scorers: dict[tuple[Origin, Routine], Scorer] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Values, (self._usable.keeping(self._usable.values), self.records)

    @classmethod
    def concat(cls, parts: Sequence["Values"]) -> "Values":
        usable = Records.concat([each._usable for each in parts])
        return cls(usable, Records.concat([each.records for each in parts]))

    def take(self, rows: Ints) -> "Values":
        return Values(self._usable.take(rows), self.records.take(rows))

    def origin(self, name: str) -> Origin:
        return origin_of(name, self.records.schema) or Origin(())

    def scorer(self, field: GradedComparison) -> Scorer:
        key = self.origin(field.attribute), field.compared_by
        if key not in self._scorers:
            self._scorers[key] = Scorer(field.compared_by, self.of_field(field), self._lookups)
        return self._scorers[key]

    def of_field(self, field: GradedComparison) -> pa.ListArray:
        return self._of(self.origin(field.attribute), field.compared_by.scoring.reads_written)

    def for_keys(self, name: str) -> pa.ListArray:
        origin = self.origin(name)
        values = self._of(origin, written=False)
        if origin.part == STREET_NAME:
            return changed(values, partial(bare_streets, lookups=self._lookups))
        return values

    def _of(self, origin: Origin, written: bool) -> pa.ListArray:
        written = origin.part in (HOUSE_NUMBER, STREET_NAME, UNIT) if origin.part else written
        if (origin, written) not in self._made:
            records = self._usable if written else self.records
            parts = [records.values[name] for name in origin.attributes]
            if origin.part:
                parts = [changed(each, _cutter(origin.part, self._lookups)) for each in parts]
            rows = np.concatenate([np.empty(0, int), *map(owners, parts)])
            texts = pa.concat_arrays([pa.array([], pa.string()), *(x.flatten() for x in parts)])
            self._made[origin, written] = gather(rows, texts, len(self.records))
        return self._made[origin, written]


def _cutter(part: str, lookups: Lookups) -> Callable[[pa.Array], pa.Array]:
    def found(pattern: str) -> Callable[[pa.Array], pa.Array]:
        return lambda texts: pc.extract_regex(texts, pattern).flatten()[0]

    def number_first(texts: pa.Array) -> pa.Array:
        """Gives the street and its number, which much of Europe writes last."""
        streets = without(texts, _AFTER_THE_STREET)
        is_road = pc.match_substring_regex(streets, _NUMBERED_ROAD)
        return replaced_where(streets, pc.invert(is_road), _NUMBER_LAST, r"\2 \1")

    def street(texts: pa.Array) -> pa.Array:
        return clean_text(without_dots(without(number_first(texts), _NUMBER)))

    def of_name(texts: pa.Array) -> pa.Array:
        return clean(name_parts(texts, lookups)[Tag(part)], Tag(part), lookups)

    cutters: dict[str, Callable[[pa.Array], pa.Array]] = {
        HOUSE_NUMBER: lambda texts: house_numbers(found(_NUMBER)(number_first(texts))),
        STREET_NAME: street,
        PO_BOX: found(r"\b(?:PO |^)BOX (?P<box>\S+)"),
        UNIT: lambda texts: squeeze(found(_UNIT)(texts)),
    }
    return cutters.get(part, of_name)
