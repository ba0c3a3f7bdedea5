"""Scores streets, house numbers and postal codes that are not equal."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import edit_similarities, without
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.values import codes_of
from mastering.engine.graded.routines import common
from mastering.engine.preparing.addresses import DIRECTIONS, STREET_KINDS, clean_address_line
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import blank_to_null, fold, without_decimal_zero

STREET_SCORES = (98, 97, 95, 93, 90, 75, *common.UNLIKE)
HOUSE_NUMBER_SCORES = (98, 95, 80, 60, 40, 20, 0)
POSTAL_CODE_SCORES = (95, 80, 70, 0)

_STREET = (
    rf"^(?:(?P<before>{DIRECTIONS}) )?(?P<name>.*?)"
    rf"(?: (?P<kind>{STREET_KINDS}))?(?: (?P<after>{DIRECTIONS}))?$"
)
_SHORTEST_MISTYPED = 4
_A_CHARACTER_ERROR = 20


def bare_streets(streets: pa.Array, lookups: Lookups) -> pa.Array:
    """Writes streets out, without their kinds and directions."""
    return _street_parts(clean_address_line(streets, lookups))[0]


def _street_parts(written_out: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array]:
    before, name, kind, after = pc.extract_regex(written_out, _STREET).flatten()
    # In NORTH AVENUE the direction is the name.
    is_named_so = pc.and_(
        pc.match_substring_regex(name, f"^({STREET_KINDS})$"), pc.not_equal(before, "")
    )
    direction = pc.binary_join_element_wise(pc.if_else(is_named_so, "", before), after, "")
    return pc.if_else(is_named_so, before, name), pc.if_else(is_named_so, name, kind), direction


def street_scores(texts: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Floats:
    written_out = clean_address_line(texts, lookups)
    name, kind, direction = _street_parts(written_out)
    conflict = _conflict(kind, left, right) | _conflict(direction, left, right)
    same_name, size = common.same(name, left, right), common.lengths(name)
    # One typo turns 42ND into 52ND, which is another street.
    digits = codes_of(without(name, r"\D+"))
    may_be_typo = digits[left] == digits[right]
    is_mistyped = may_be_typo & (np.maximum(size[left], size[right]) >= _SHORTEST_MISTYPED)
    is_mistyped &= (common.edits(name, left, right) == 1) | (
        common.edits(written_out, left, right) == 1
    )
    reasons = {
        98: common.same(written_out, left, right),
        97: common.same_but_for_spaces(written_out, left, right),
        95: same_name & ~conflict,
        93: is_mistyped & ~conflict,
        90: same_name,
        75: may_be_typo & common.sound_alike(name, left, right),
    }
    return common.first_that_holds(reasons, common.unlike(edit_similarities(name, left, right)))


def _conflict(parts: pa.Array, left: Ints, right: Ints) -> Mask:
    codes = codes_of(blank_to_null(parts))
    differ: Mask = (codes[left] >= 0) & (codes[right] >= 0) & (codes[left] != codes[right])
    return differ


def house_numbers(texts: pa.Array) -> pa.Array:
    """Drops spaces and leading zeros. A range keeps its hyphen."""
    text = pc.replace_substring_regex(fold(without_decimal_zero(texts)), r"\p{Pd}", "-")
    return without(without(text, r"[^\pL\pN/-]+"), r"^[0-]+")


def house_number_scores(texts: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Floats:
    ends = pc.extract_regex(texts, r"^(?P<low>\d{1,9})(?:-(?P<high>\d{1,9})$)?").flatten()
    low, high = (blank_to_null(x).cast(pa.float64()).fill_null(np.nan).to_numpy() for x in ends)
    high = np.fmax(low, high)

    def inside(one: Ints, span: Ints) -> Mask:
        fits = (low[span] < high[span]) & (low[span] <= low[one]) & (high[one] <= high[span])
        on_its_side: Mask = fits & (low[one] % 2 == low[span] % 2)
        return on_its_side

    errors, size = common.edits(texts, left, right), common.lengths(texts)
    reasons = {
        98: inside(left, right) | inside(right, left),
        95: low[left] == low[right],
        0: errors >= np.maximum(size[left], size[right]),
    }
    return common.first_that_holds(reasons, (100 - _A_CHARACTER_ERROR * errors).clip(min=0))


def postal_code_scores(texts: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Floats:
    def start(length: int) -> pa.Array:
        return pc.if_else(
            common.lengths(texts) >= length, pc.utf8_slice_codeunits(texts, 0, length), ""
        )

    size = common.lengths(texts)
    reasons = {
        95: common.same(start(5), left, right) & (np.minimum(size[left], size[right]) == 5),
        80: common.edits(texts, left, right) == 1,
        70: common.same(start(3), left, right),
    }
    return common.first_that_holds(reasons, 0)
