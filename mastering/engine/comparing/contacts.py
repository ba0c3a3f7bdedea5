"""Compares email addresses, phone numbers and street addresses, part by part."""

import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import edit_similarities, without
from mastering.engine.comparing.levels import Level, Spelling
from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.values import as_mask, codes_of
from mastering.engine.kernels.texts import before, keeping

_DOMAIN_TYPOS = 2
_ALIKE_ADDRESS = 0.7
_LOCAL_DIGITS = 7
_WITHOUT_AREA_CODE = 0.95


def local_part_similarities(emails: pa.Array, left: Ints, right: Ints) -> Floats:
    """Compares the part before the @.

    People keep the name before the @ when they change provider, and strangers share domains.
    """
    return edit_similarities(_mailboxes(emails), left, right)


def mailbox_levels(emails: pa.Array, left: Ints, right: Ints) -> Ints:
    """Gives the level of two email addresses.

    A typo is close, and so is another provider for a mailbox with a number of its own.

    Namesakes tell their mailboxes apart by numbers, so another number is no typo.
    """
    edits = _edits(_mailboxes(emails), left, right)
    is_close = edits <= 1
    near = emails.take(np.concatenate([left[is_close], right[is_close]]))
    one, other = np.arange(len(near)).reshape(2, -1)
    digits = keeping(_mailboxes(near), string.digits)
    is_mistyped = as_mask(pc.equal(digits.take(one), digits.take(other)))
    is_mistyped &= _edits(without(near, "^[^@]*@"), one, other) <= _DOMAIN_TYPOS
    is_numbered = as_mask(pc.not_equal(digits, ""))[one]
    is_close[is_close] = is_mistyped | (edits[is_close] == 0) & is_numbered
    is_alike = edit_similarities(emails, left, right) >= _ALIKE_ADDRESS
    return np.select([is_close, is_alike], [Level.CLOSE, Level.ALIKE], Level.DIFFERENT)


def _mailboxes(emails: pa.Array) -> pa.Array:
    return before(emails, "@")


def _edits(texts: pa.Array, left: Ints, right: Ints) -> Floats:
    lengths = pc.utf8_length(texts).to_numpy()
    return Spelling(edit_similarities(texts, left, right), lengths[left], lengths[right]).edits


def phone_similarities(phones: pa.Array, left: Ints, right: Ints) -> Floats:
    """Gives the edit similarity, or more for the same number with and without its area code."""
    similarities = edit_similarities(phones, left, right)
    lengths = pc.utf8_length(phones).to_numpy()
    at = np.flatnonzero(lengths[left] != lengths[right])
    ends = (pc.utf8_slice_codeunits(phones.take(x[at]), -_LOCAL_DIGITS) for x in (left, right))
    similarities[at[as_mask(pc.equal(*ends))]] = _WITHOUT_AREA_CODE
    return similarities


def same_house_numbers(addresses: pa.Array, left: Ints, right: Ints) -> Floats:
    """Tells by 1 or 0 whether the first numbers agree. It is NaN where either has none."""
    numbers = codes_of(pc.extract_regex(addresses, r"(?P<number>\d+)").flatten()[0])
    has_both = (numbers[left] >= 0) & (numbers[right] >= 0)
    return np.where(has_both, numbers[left] == numbers[right], np.nan)


def street_similarities(addresses: pa.Array, left: Ints, right: Ints) -> Floats:
    """Compares streets without the house number, before or after, and without a flat or suite."""
    streets = without(addresses, r" (APARTMENT|SUITE|UNIT|FLOOR|ROOM|FLAT)\b.*")
    return edit_similarities(without(streets, r"^\d+\pL? | \d+\pL?$"), left, right)
