"""Lines up the words of two names: which are shared, and which stand in the other in some form."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.core.arrays import Floats, Ints, Mask, ranges
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.values import as_mask, codes_of, gather, offsets_of, owners
from mastering.engine.preparing.scripts import respelled
from mastering.engine.preparing.text import clean_text, replaced_where, without_dots

_MOST_WORDS = 30
_LONGEST_TEXT = 600
_ROMAN_NUMERAL = "X{0,3}(IX|IV|V?I{0,3})"
_JOINING_WORDS = pa.array(["OF", "THE", "AND", "FOR", "IN", "ON", "DE", "LA", "DU", "DER", "UND"])
_CODE, _SHORTEST_CODE = r"[A-Z].*\d\d|\d\d.*[A-Z].*[A-Z].*[A-Z]|\d{7}|[A-Z]\d[A-Z]", 5
_LONGEST_ACRONYM = 7
_SHORTEST_PART = 3
_TYPO_RANGE = (0.5, 0.85)
"""Between these edit similarities, two words go from unrelated to the same."""
_ABBREVIATED, _INITIAL, _WITHIN, _IN_ACRONYM = 0.75, 0.5, 0.9, 0.85
_BOTH_KNOWN = 0.6


def in_words(texts: pa.Array) -> pa.Array:
    """Cleans texts lightly: Latin capitals, with a space between letters and digits."""
    texts = pc.utf8_slice_codeunits(texts, 0, _LONGEST_TEXT)
    texts = pc.replace_substring(pc.replace_substring(texts, "&", " and "), "-", " ")
    texts = clean_text(without_dots(texts))
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        texts = clean_text(pc.coalesce(respelled(texts), texts))
    is_mixed = pc.match_substring_regex(texts, r"[A-Z]\d|\d[A-Z]")
    texts = replaced_where(texts, is_mixed, r"([A-Z])(\d)", r"\1 \2")
    return replaced_where(texts, is_mixed, r"(\d)([A-Z])", r"\1 \2")


class Names:
    """Holds some names as written, cut into words."""

    def __init__(self, written: pa.Array) -> None:
        self.written, self.texts = written, in_words(written)
        self.lists = pc.list_slice(pc.split_pattern(self.texts, " "), 0, _MOST_WORDS)
        self.offsets = offsets_of(self.lists)
        encoded = self.lists.flatten().dictionary_encode()
        self.vocabulary: pa.Array = encoded.dictionary
        self.codes: Ints = encoded.indices.to_numpy()
        self.squeezed: pa.Array = pc.replace_substring(self.texts, " ", "")

    @cached_property
    def is_number(self) -> Mask:
        """Tells which words of the vocabulary are numbers."""
        return as_mask(pc.match_substring_regex(self.vocabulary, rf"^(\d+|{_ROMAN_NUMERAL})$"))

    @cached_property
    def mains(self) -> pa.Array:
        """Gives each name before its qualifier, which starts at a bracket, a comma or a dash."""
        mains = pc.replace_substring_regex(self.written, r"(?s)(\S)(\s*[(\[]|, | [-–] ).*", r"\1")
        differs = pc.not_equal(mains, self.written)
        return pc.replace_with_mask(self.texts, differs, in_words(mains.filter(differs)))

    @cached_property
    def is_qualifier(self) -> Mask:
        """Tells which words of each name are in its qualifier."""
        name_of = owners(self.lists)
        spaces = pc.count_substring(self.mains, " ").to_numpy()
        beyond: Mask = np.arange(len(name_of)) - self.offsets[name_of] > spaces[name_of]
        return beyond

    @cached_property
    def model_codes(self) -> pa.ListArray:
        """Gives each name's long words that hold a digit, such as KX-TG1032."""
        words = pc.split_pattern(
            clean_text(pc.utf8_slice_codeunits(self.written, 0, _LONGEST_TEXT)), " "
        )
        is_code = as_mask(pc.match_substring_regex(words.flatten(), _CODE))
        is_code &= pc.utf8_length(words.flatten()).to_numpy() >= _SHORTEST_CODE
        return gather(owners(words)[is_code], words.flatten().filter(is_code), len(words))

    def hold_a_code_of(self, texts: Ints, others: Ints) -> Mask:
        """Tells whether each name holds a code of the other, however it is spaced."""
        offsets = offsets_of(self.model_codes)
        pairs, places = ranges(offsets[others], np.diff(offsets)[others])
        codes = _strings(self.model_codes.flatten())[places]
        is_found = _find(_strings(self.squeezed)[texts[pairs]], codes) >= 0
        return np.bincount(pairs[is_found], minlength=len(texts)) > 0

    def initials(self, counted: Mask) -> tuple[np.ndarray, Ints]:
        """Gives the initials of each name's counted words, and how many come before each word."""
        before = np.append(0, np.cumsum(counted))
        letters = pc.utf8_slice_codeunits(self.vocabulary, 0, 1).take(self.codes[counted])
        lists = pa.ListArray.from_arrays(before[self.offsets].astype(np.int32), letters)
        places = before[:-1] - before[self.offsets[owners(self.lists)]]
        return _strings(pc.binary_join(lists, "")), places


class Side(NamedTuple):
    """Holds the words of one name of each pair, end to end."""

    pairs: Ints
    places: Ints
    """These are places among the words of all the names."""
    codes: Ints
    found: Floats
    """Tells how surely the other name has the word: 1 if it is the same, less for another form."""
    holders: Ints
    """This many rows of the list have the word."""


@dataclass(frozen=True)
class Alignment:
    names: Names
    left: Ints
    right: Ints
    sides: tuple[Side, Side]


def align(names: Names, left: Ints, right: Ints, holders: Ints, *, are_listed: bool) -> Alignment:
    """Lines up each pair's words.

    `holders` counts the list's rows that have each word. A left name does not count itself.
    """
    one, other = _side(names, left, holders), _side(names, right, holders)
    keys = [each.pairs.astype(np.int64) * len(holders) + each.codes for each in (one, other)]
    for side, mine, theirs in zip((one, other), keys, keys[::-1], strict=True):
        theirs = np.append(np.sort(theirs), -1)
        side.found[theirs[np.searchsorted(theirs[:-1], mine)] == mine] = 1
    if are_listed:
        one.holders[:] -= 1
        other.holders[other.found == 1] -= 1
    same = codes_of(names.squeezed)
    for side in (one, other):
        side.found[(same[left] == same[right])[side.pairs]] = 1
    open_words: list[Ints] = [np.flatnonzero(each.found == 0) for each in (one, other)]
    _find_spellings(names, (one, other), open_words, len(left))
    for side, facing, texts, at in zip(
        (one, other), (other, one), (right, left), open_words, strict=True
    ):
        _find_parts(names, side, texts, at)
        _find_acronyms(names, side, facing, texts, at)
    return Alignment(names, left, right, (one, other))


def _side(names: Names, texts: Ints, holders: Ints) -> Side:
    pairs, places = ranges(names.offsets[texts], np.diff(names.offsets)[texts])
    codes = names.codes[places]
    return Side(pairs, places, codes, np.zeros(len(pairs), np.float32), holders[codes])


def _find_spellings(
    names: Names, sides: tuple[Side, Side], open_words: list[Ints], count: int
) -> None:
    """Tries each unshared word of one name against each of the other's."""
    (one, other), (ours, theirs) = sides, open_words
    sizes = np.bincount(other.pairs[theirs], minlength=count)
    pairs = one.pairs[ours]
    which, places = ranges((np.cumsum(sizes) - sizes)[pairs], sizes[pairs])
    ours, theirs = ours[which], theirs[places]
    encoded = pa.array(directed_keys(one.codes[ours], other.codes[theirs])).dictionary_encode()
    forms = _as_forms(names, *split_keys(encoded.dictionary.to_numpy()))
    as_typo, as_short = forms[:, encoded.indices.to_numpy()]
    # A word that the list has is seldom a typo.
    alike = np.maximum(as_typo * np.where(one.holders[ours] > 0, _BOTH_KNOWN, 1), as_short)
    alike = alike.astype(np.float32)
    np.maximum.at(one.found, ours, alike)
    np.maximum.at(other.found, theirs, alike)


def _as_forms(names: Names, one: Ints, other: Ints) -> Floats:
    """Gives how surely a word is a typo of another, and its abbreviation. Numbers are neither."""
    lengths = pc.utf8_length(names.vocabulary).to_numpy()
    shorter = np.minimum(lengths[one], lengths[other])
    longer = np.maximum(lengths[one], lengths[other])
    similarities = edit_similarities(names.vocabulary, one, other)
    as_typo = np.interp(similarities, _TYPO_RANGE, (0, 0.95))
    initials = codes_of(pc.utf8_slice_codeunits(names.vocabulary, 0, 1))
    is_short_for = (initials[one] == initials[other]) & ((similarities * longer).round() == shorter)
    as_short = is_short_for * np.where(shorter > 1, _ABBREVIATED, _INITIAL)
    are_words = ~names.is_number[one] & ~names.is_number[other]
    forms: Floats = np.array([as_typo, as_short], np.float32) * are_words
    return forms


def _find_parts(names: Names, side: Side, others: Ints, at: Ints) -> None:
    """Finds words that the other name runs together with more, or writes as two."""
    is_long = pc.utf8_length(names.vocabulary).to_numpy() >= _SHORTEST_PART
    at = at[(is_long & ~names.is_number)[side.codes[at]]]
    texts, words = _strings(names.squeezed), _strings(names.vocabulary)
    at = at[_find(texts[others[side.pairs[at]]], words[side.codes[at]]) >= 0]
    side.found[at] = side.found[at].clip(min=_WITHIN)


def _find_acronyms(names: Names, side: Side, facing: Side, others: Ints, at: Ints) -> None:
    """Finds words that are initials of the other name, with its joining words or without."""
    lengths = pc.utf8_length(names.vocabulary).to_numpy()
    at = at[((lengths > 1) & (lengths <= _LONGEST_ACRONYM) & ~names.is_number)[side.codes[at]]]
    words, pairs = _strings(names.vocabulary)[side.codes[at]], side.pairs[at]
    is_joining = as_mask(pc.is_in(names.vocabulary, _JOINING_WORDS))[names.codes]
    for counted in (np.ones(len(is_joining), bool), ~is_joining):
        initials, places = names.initials(counted)
        starts = _find(initials[others[pairs]], words)
        hits = np.flatnonzero(starts >= 0)
        side.found[at[hits]] = side.found[at[hits]].clip(min=_IN_ACRONYM)
        firsts = np.searchsorted(facing.pairs, pairs[hits])
        which, theirs = ranges(firsts, np.diff(names.offsets)[others[pairs[hits]]])
        step = places[facing.places[theirs]] - starts[hits][which]
        theirs = theirs[(step >= 0) & (step < lengths[side.codes[at[hits]]][which])]
        facing.found[theirs] = facing.found[theirs].clip(min=_IN_ACRONYM)


def _strings(texts: pa.Array) -> np.ndarray:
    strings: np.ndarray = texts.to_numpy(zero_copy_only=False)
    return strings


def _find(texts: np.ndarray, parts: np.ndarray) -> Ints:
    return np.fromiter(map(str.find, texts, parts), np.int64, len(texts))
