"""Finds values that say nothing about who a record is, and so count as missing."""

import re
from collections.abc import Iterable
from enum import StrEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask, distinct, renumber
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.schema import Attribute, Lookup, Schema, Tag, ValueRule
from mastering.engine.core.values import as_mask, dictionary_encode
from mastering.engine.kernels.texts import before
from mastering.engine.preparing.check_digits import CHECKED_TAGS
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.codes import is_rounded
from mastering.engine.preparing.formats import ColumnFormat
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import fold, squeeze

MOST_SHARERS = {Tag.EMAIL: 20, Tag.PHONE: 20, Tag.ADDRESS: 40, Tag.BIRTHDATE: 8}
"""This many different given names may share one value."""

_RECORDS_A_DEFAULT = 32
_FIRST_LETTERS = 3
_NAMES = ["Na", "Nan", "Nil", "Null"]
_REAL_VALUES = {Tag.GIVEN_NAME: [*_NAMES, "Nat"], Tag.SURNAME: [*_NAMES, "Blank", "BLANK"]}
"""These real values look like placeholders. A program that has no value writes NA, NaN or NULL."""


class Reason(StrEnum):
    """Names why a value is bad. The first reason that applies is the one given."""

    MARKED = "marked as bad"
    PLACEHOLDER = "placeholder"
    JUNK_EMAIL = "junk email name"
    ROUNDED = "rounded by a spreadsheet"
    CHECK_FAILED = "not a valid number"
    UNREADABLE = "unreadable"
    SHARED = "shared by many people"


def find_bad(
    written: pa.Array,
    cleaned: pa.Array,
    attribute: Attribute,
    schema: Schema,
    placeholders: Mask,
    shared: Mask,
) -> dict[Reason, Mask]:
    """Marks the values that each reason applies to. Allowing cannot mend an unreadable one."""
    lookups, tag = Lookups(schema.lookups), attribute.tag
    rules = [rule for rule in schema.value_rules if rule.attribute in (None, attribute.name)]
    marked, allowed = (
        _covered([rule for rule in rules if rule.allowed == kind], written, cleaned, tag, lookups)
        for kind in (False, True)
    )
    unreadable = ~as_mask(cleaned.is_valid())
    kept = allowed & ~unreadable
    return {
        Reason.MARKED: marked & ~kept,
        Reason.PLACEHOLDER: placeholders & ~kept,
        Reason.JUNK_EMAIL: _junk_emails(cleaned, tag, lookups) & ~kept,
        Reason.ROUNDED: is_rounded(written, cleaned),
        Reason.CHECK_FAILED: unreadable & (tag in CHECKED_TAGS),
        Reason.UNREADABLE: unreadable,
        Reason.SHARED: shared & ~kept,
    }


def most_holders(tag: Tag, records: int) -> int:
    """Tells how many records may hold a value before it can count as widely shared.

    Every birthdate has many holders in a large file, so a default is one that a few per cent have.
    The count moves in steps, and so stays as it is through most refreshes.
    """
    step = (1 << records.bit_length()) // 2 if tag is Tag.BIRTHDATE else 0
    return max(MOST_SHARERS[tag], step // _RECORDS_A_DEFAULT)


def shared_widely(values: Ints, names: Ints, attribute: Attribute, records: int) -> Ints:
    """Finds the values that go with too many different names. Both are given as codes or hashes."""
    most, in_order = most_holders(attribute.tag, records), np.sort(values)
    common = distinct(in_order[most:][in_order[most:] == in_order[:-most]])
    held = np.flatnonzero(np.isin(values, common))
    places: Ints = np.searchsorted(common, values[held])
    places, _ = split_keys(distinct(directed_keys(places, renumber(names[held]))))
    return common[np.flatnonzero(np.bincount(places) > MOST_SHARERS[attribute.tag])]


def is_placeholder(written: pa.Array, lookups: Lookups) -> Mask:
    """Tells whether each text is a way of saying that there is no value."""
    return _among(written, lookups[Lookup.PLACEHOLDERS])


def placeholders_among(
    written: pa.Array, cleaned: pa.Array, tag: Tag, lookups: Lookups, column_format: ColumnFormat
) -> Mask:
    found = is_placeholder(written, lookups)
    if real := ["NA"] if column_format.country_codes else _REAL_VALUES.get(tag):
        found &= ~as_mask(pc.is_in(written, pa.array(real)))
    if tag.spec.fillers:
        found |= as_mask(pc.match_substring_regex(cleaned, f"^(?:{tag.spec.fillers})$"))
    return found


def _junk_emails(cleaned: pa.Array, tag: Tag, lookups: Lookups) -> Mask:
    if tag is not Tag.EMAIL:
        return np.zeros(len(cleaned), bool)
    return _among(before(cleaned, "@"), lookups[Lookup.JUNK_EMAIL_NAMES])


def _among(texts: pa.Array, entries: Iterable[str]) -> Mask:
    """Tells which texts are among the entries, whatever their letter case and punctuation."""
    squeezed = [entry.replace(" ", "") for entry in entries]
    # Most values can be passed over by their first letters, which is quicker than cleaning them.
    starts = dictionary_encode(pc.utf8_slice_codeunits(texts, 0, _FIRST_LETTERS))
    known = {entry[:length] for entry in squeezed for length in range(_FIRST_LETTERS + 1)}
    is_plain = pc.string_is_ascii(starts.dictionary)
    plain = squeeze(pc.if_else(is_plain, starts.dictionary, ""))
    found = as_mask(pc.is_in(plain, pa.array(known)).take(starts.indices))
    if found.any():
        found[found] = as_mask(pc.is_in(squeeze(texts.filter(found)), pa.array(squeezed)))
    return found


def _covered(
    rules: list[ValueRule], written: pa.Array, cleaned: pa.Array, tag: Tag, lookups: Lookups
) -> Mask:
    """Marks the values that the rules cover.

    A rule may give a value as written or as cleaned, in any letter case.
    """
    if not rules:
        return np.zeros(len(written), bool)
    values, patterns = (
        pa.array([rule.value for rule in rules if rule.is_pattern == kind], pa.string())
        for kind in (False, True)
    )
    exact = pa.concat_arrays([fold(values), clean(values, tag, lookups).drop_null()])
    covered = np.zeros(len(written), bool)
    for texts in (fold(written), cleaned):
        covered |= as_mask(pc.is_in(texts, exact))
        for pattern in fold(patterns).to_pylist():
            covered |= as_mask(pc.match_like(texts, _as_like(pattern)))
    return covered


def _as_like(pattern: str) -> str:
    return re.sub(r"[%_\\]", r"\\\g<0>", pattern).replace("*", "%").replace("?", "_")
