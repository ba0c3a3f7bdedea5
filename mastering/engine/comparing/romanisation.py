"""Tells whether a name in Latin letters spells one in Chinese, Korean, Japanese kana or Arabic.

These get no Latin form when they are cleaned, as Cyrillic names do, because different names would
share it: 王伟 and 王薇 are both Wang Wei. So they are romanised only against a Latin name.
"""

import re
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.values import as_mask

_SYLLABLE = r"\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}"
_END_WORDS = (r"^(.+) (\S+)$", r"^(\S+) (.+)$")
_LONGEST_NAME = 40
_ARABIC_LETTERS = range(0x600, 0x700)


def are_romanisations(texts: pa.Array, left: Ints, right: Ints) -> Mask:
    """Tells where one name is the other in Latin letters.

    The Latin name may have its surname at the other end.
    """
    found, is_latin = np.zeros(len(left), bool), as_mask(pc.string_is_ascii(texts))
    if is_latin.all():
        return found
    is_native = _consist_of(texts, _SYLLABLE + r"\p{Arabic}")
    native, latin = np.where(is_latin[left], [right, left], [left, right])
    at = np.flatnonzero(is_native[native] & is_latin[latin])
    at = at[np.argsort(native[at], kind="stable")]
    spellings = texts.take(latin[at])
    turned = (pc.replace_substring_regex(spellings, each, r"\2\1") for each in _END_WORDS)
    orders = pc.binary_join_element_wise(spellings, *turned, ",")
    orders = pc.replace_substring(orders, " ", "")
    names, starts, counts = np.unique(native[at], return_index=True, return_counts=True)
    for name, start, count in zip(texts.take(names).to_pylist(), starts, counts, strict=True):
        pattern = rf"\b{''.join(map(_spellings_of, name.replace(' ', '')))}\b"
        fits = pc.match_substring_regex(orders.slice(start, count), pattern)
        found[at[start : start + count]] = as_mask(fits)
    return found


def are_in_two_scripts(texts: pa.Array, left: Ints, right: Ints) -> Mask:
    """Tells where one text is in Latin letters, and the other in a script with no Latin form."""
    is_latin = as_mask(pc.string_is_ascii(texts))
    if is_latin.all():
        return np.zeros(len(left), bool)
    is_native = as_mask(pc.match_substring_regex(texts, rf"[{_SYLLABLE}\p{{Arabic}}]"))
    found: Mask = is_latin[left] & is_native[right] | is_native[left] & is_latin[right]
    return found


def are_syllabic(texts: pa.Array) -> Mask:
    """Tells which texts have a syllable for each character, where one that differs is no typo."""
    if not pc.string_is_ascii(texts).false_count:
        return np.zeros(len(texts), bool)
    return _consist_of(texts, _SYLLABLE)


def _consist_of(texts: pa.Array, letters: str) -> Mask:
    is_short = as_mask(pc.less_equal(pc.utf8_length(texts), _LONGEST_NAME))
    return is_short & as_mask(pc.match_substring_regex(texts, f"^[{letters}ー ]+$"))


@cache
def _spellings_of(letter: str) -> str:
    """Gives a pattern for the ways to write a letter."""
    from anyascii import anyascii

    usual = re.sub("[^A-Z]", "", anyascii(letter).upper())
    if ord(letter) in _ARABIC_LETTERS:
        # Arabic writes neither short vowels nor doubled consonants.
        return f"(?:{_other_spellings().get(letter, usual)}){{1,2}}[AEIOU]?"
    return f"(?:{usual}|{_other_spellings().get(letter, usual)})"


@cache
def _other_spellings() -> dict[str, str]:
    text = (files(__package__) / "romanisations.txt").read_text("utf-8")
    entries = (line.split(" = ") for line in text.splitlines() if " = " in line)
    return {letter: pattern for letters, pattern in entries for letter in letters.split()}
