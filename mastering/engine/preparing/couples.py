"""Finds the two partners in a couple's name."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.schema import Lookup, Tag
from mastering.engine.core.values import joined
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.name_shapes import (
    CONJUNCTIONS,
    DOUBTFUL_CONJUNCTIONS,
    FAMILY_WORDS,
)
from mastering.engine.preparing.names import PARTICLES
from mastering.engine.preparing.text import any_of, blank_to_null, clean_name, replaced_where

_SECOND_GIVEN_NAMES = "ANN|ANNE|BETH|ELLEN|JANE|JEAN|JO|KAY|LOU|LYNN|MAE|MARIA|MARIE|SUE|LUIS"
_UNNAMED = "WIFE|HUSBAND|SPOUSE|UX|M"


class Partners(NamedTuple):
    """Holds a couple's names. A part is null where the name does not give it."""

    given: pa.Array
    surname: pa.Array
    other_given: pa.Array
    other_surname: pa.Array


def partners(names: pa.Array, lookups: Lookups) -> Partners:
    """Splits couples' whole names, and keeps their spelling.

    `Mr. and Mrs. John Smith` gives John Smith, and a Smith with no given name.
    """
    titles, suffixes = (any_of(lookups[x]) for x in (Lookup.TITLES, Lookup.NAME_SUFFIXES))
    text = names
    for pattern, by in (
        (rf"\s*[&+]\s*|\s+(?:{'|'.join(CONJUNCTIONS)})\s+", " & "),
        (rf"^([^&]+?) (?:{'|'.join(DOUBTFUL_CONJUNCTIONS)}) ([^&]+)$", r"\1 & \2"),
        (rf"(?:^|,? )(?:{suffixes}|THE|{'|'.join(FAMILY_WORDS)})\.?(,| |$)", r"\1"),
        (r"^([^,&]+), *(.+)$", r"\2 \1"),
        (rf"(^\s*|& )(?:{titles}\.?(?: |$))+", r"\1"),
        (rf"^(?:{_UNNAMED})\.? &|& (?:{_UNNAMED})\.?$", "&"),
        (r"^\s*&|&\s*$", ""),
        (r"\s+", " "),
    ):
        text = pc.replace_substring_regex(text, f"(?i){pattern}", by)
    one, other = pc.extract_regex(text, r"^ ?(?P<one>[^&]*?) ?(?:& ?(?P<other>.*?) ?)?$").flatten()
    is_one_name = pc.equal(other, "")
    # A first partner who shares the other's surname may still have a middle name.
    middle = rf"(?i)^(\S+)(?: (?:{_SECOND_GIVEN_NAMES}|\pL\.?))+$"
    given, surname = _parts(replaced_where(one, pc.invert(is_one_name), middle, r"\1"))
    other_given, other_surname = _parts(other)
    is_surname_alone = pc.and_(is_one_name, surname.is_null())
    surname = pc.if_else(is_surname_alone, given, pc.coalesce(surname, other_surname))
    given = pc.if_else(is_surname_alone, None, given)
    return Partners(given, surname, other_given, pc.coalesce(other_surname, surname))


def names_of_couples(names: pa.Array, lookups: Lookups) -> dict[Tag, list[pa.Array]]:
    """Gives couples' cleaned names with each partner first, the earlier in the alphabet leading."""
    given, surname, other_given, other_surname = map(clean_name, partners(names, lookups))
    is_shared = pc.equal(surname, other_surname).fill_null(True)

    def named(one: list[pa.Array], other: list[pa.Array]) -> dict[Tag, pa.Array]:
        first = pc.if_else(is_shared, one[0], joined(one, " "))
        givens = joined([one[0], other[0]], " AND ")
        whole = joined([joined([first, other[0]], " AND "), other[1]], " ")
        return {Tag.GIVEN_NAME: givens, Tag.SURNAME: one[1], Tag.FULL_NAME: whole}

    forward = named([given, surname], [other_given, other_surname])
    backward = named([other_given, other_surname], [given, surname])
    is_in_order = pc.less_equal(forward[Tag.FULL_NAME], backward[Tag.FULL_NAME])
    return {
        tag: [
            pc.if_else(is_in_order, forward[tag], backward[tag]),
            pc.if_else(is_in_order, backward[tag], forward[tag]),
        ]
        for tag in forward
    }


def _parts(names: pa.Array) -> list[pa.Array]:
    """Gives the first word of each name, and its surname if it has more."""
    pattern = rf"(?i)^(?P<given>\S*)(?: (?:\S+ )*?(?P<surname>(?:(?:{PARTICLES}) )*\S+))?$"
    return [*map(blank_to_null, pc.extract_regex(names, pattern).flatten())]
