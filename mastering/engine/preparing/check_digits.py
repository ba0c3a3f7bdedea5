"""Checks the numbers whose form shows which scheme they belong to, with python-stdnum."""

from collections.abc import Collection, Iterator
from importlib import import_module

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Mask
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import as_mask

_WITH_VAT = "AT BE BG CY CZ DE DK EE EL ES FI FR GB HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"
_AFTER_THE_COUNTRY = r"[A-Z]{0,2}[\d.-]{6}[\w.-]*"
_SCHEMES = {
    Tag.TAX_NUMBER: {
        **{f"{code} VAT": (code + _AFTER_THE_COUNTRY, "vatin") for code in _WITH_VAT.split()},
        "Swiss UID": (r"CHE[\d.-]+", "ch.uid"),
        "Norwegian MVA": (r"NO\d+MVA", "no.mva"),
        "EIN": (r"\d\d-\d{7}", "us.ein"),
        "CNPJ": (r"\d\d\.\d{3}\.\d{3}/\d{4}-\d\d", "br.cnpj"),
        "GSTIN": (r"\d\d[A-Z]{5}\d{4}[A-Z]\wZ\w", "in_.gstin"),
    },
    Tag.REGISTRATION_NUMBER: {"LEI": (r"\w{18}\d\d", "lei")},
    Tag.BANK_ACCOUNT: {"IBAN": (r"[A-Z]{2}\d\d\w{11,30}", "iban")},
    Tag.PRODUCT_CODE: {"GTIN": (r"\d{12,14}|97[89][\d-]{11,14}", "ean")},
}
"""Each scheme has a pattern, for upper case without spaces, and its module in stdnum."""
CHECKED_TAGS = tuple(_SCHEMES)

_MOST_MISTYPED = 0.1
_FEW = 5
_ENOUGH_TO_TELL = 100


def fails_check(written: pa.Array, tag: Tag, unchecked: Collection[str] = ()) -> Mask:
    fails = np.zeros(len(written), bool)
    for _, is_of_it, passes in _checked(written, tag, unchecked):
        fails[is_of_it] = ~passes
    return fails


def share_that_pass(written: pa.Array, tag: Tag) -> float:
    """Gives the share of numbers with a right check digit.

    One number in ten passes by luck, so a few numbers show nothing.
    """
    some = written.unique()[:_ENOUGH_TO_TELL]
    return sum(int(x.sum()) for *_, x in _checked(some, tag, ())) / max(len(some), _FEW)


def false_schemes(written: pa.Array, tag: Tag) -> tuple[str, ...]:
    """Names the schemes that these numbers only look like: more fail than typing would explain."""

    def is_false(passes: Mask) -> bool:
        failures = int((~passes).sum())
        most = _MOST_MISTYPED if failures >= _FEW else 0.5
        return failures > max(1, most * len(passes))

    return tuple(scheme for scheme, _, passes in _checked(written, tag, ()) if is_false(passes))


def _checked(
    written: pa.Array, tag: Tag, unchecked: Collection[str]
) -> Iterator[tuple[str, Mask, Mask]]:
    """Yields each scheme that occurs, the numbers that are of it, and which of those pass."""
    texts = pc.replace_substring_regex(pc.ascii_upper(written), r"[\s\pZ]+", "")
    for scheme, (pattern, module) in _SCHEMES.get(tag, {}).items():
        is_of_it = as_mask(pc.match_substring_regex(texts, f"^(?:{pattern})$"))
        if scheme not in unchecked and is_of_it.any():
            is_valid = import_module(f"stdnum.{module}").is_valid
            numbers = pc.replace_substring_regex(texts.filter(is_of_it), "[.-]", "").to_pylist()
            yield scheme, is_of_it, np.array([*map(is_valid, numbers)], bool)
