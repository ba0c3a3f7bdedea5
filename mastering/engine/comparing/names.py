"""Compares people's names, which one person writes in several ways."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import edit_similarities, without
from mastering.engine.comparing.index import Column
from mastering.engine.comparing.romanisation import are_romanisations
from mastering.engine.comparing.tokens import words
from mastering.engine.comparing.variants import Resemblance, Variant, allowing_for
from mastering.engine.comparing.vectors import dots
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.values import as_mask, codes_of, dictionary_encode
from mastering.engine.kernels.texts import before
from mastering.engine.preparing.lookups import Lookups

_MISTYPED = 0.7
_SOUNDS = {"[IY]*[IY]": "I", "X": "KS", "PH": "F", "KH": "H"}


def compare_given_names(names: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Resemblance:
    """Compares the first words by their spelling, allowing for nicknames and initials."""
    encoded = dictionary_encode(before(names, " "))
    codes, given = encoded.indices.to_numpy(), encoded.dictionary
    one, other = codes[left], codes[right]
    meanings = [" ".join([name, *lookups.formal_names(name)]) for name in given.to_pylist()]
    formal = words(pa.array(meanings, pa.string())).matrix
    is_nickname = dots(formal, one, other) > 0
    # Tatiana and Tatyana are one name, however common both spellings are.
    sounds = codes_of(_as_it_sounds(given))
    is_nickname |= (sounds[one] == sounds[other]) & (one != other)
    initials = codes_of(pc.utf8_slice_codeunits(given, 0, 1))
    is_initial = as_mask(pc.equal(pc.utf8_length(given), 1))
    fits_initial = (initials[one] == initials[other]) & (is_initial[one] | is_initial[other])
    variants = {
        Variant.NICKNAME: is_nickname,
        Variant.INITIAL: fits_initial,
        Variant.SWAPPED: _have_same_words(names, left, right),
    }
    return allowing_for(variants, edit_similarities(given, one, other))


def compare_full_names(names: pa.Array, left: Ints, right: Ints) -> Resemblance:
    swapped = _have_same_words(names, left, right)
    return allowing_for({Variant.SWAPPED: swapped}, edit_similarities(names, left, right))


def last_word_similarities(names: pa.Array, left: Ints, right: Ints) -> Floats:
    """Compares last words. Of two surnames, as Spaniards have, the second may be left out."""
    last = without(names, r"^.* ")
    second_last = pc.coalesce(pc.extract_regex(names, r" (?P<word>\S+) \S+$").flatten()[0], last)
    last_of, before_of = np.split(codes_of(pa.concat_arrays([last, second_last])), 2)
    is_shortened = (last_of[left] == before_of[right]) | (before_of[left] == last_of[right])
    return np.where(is_shortened, 1, edit_similarities(last, left, right))


def are_swapped(given: Column, surname: Column, pairs: Pairs, lookups: Lookups) -> Mask:
    """Tells where each given name is the other's surname: one exactly, the other nearly."""
    texts = pa.concat_arrays([given.texts, surname.texts])
    same = codes_of(texts)
    first, last = given.first_codes, surname.first_codes + len(given.texts)
    is_whole = (first >= 0) & (surname.first_codes >= 0)
    is_whole[is_whole] = same[first[is_whole]] != same[last[is_whole]]
    at = np.flatnonzero(is_whole[pairs.left] & is_whole[pairs.right])
    left, right = pairs.left[at], pairs.right[at]
    crosses = (same[first[left]] == same[last[right]]) | (same[last[left]] == same[first[right]])
    is_latin = as_mask(pc.string_is_ascii(texts))
    crosses |= is_latin[first[left]] != is_latin[first[right]]
    at, left, right = at[crosses], left[crosses], right[crosses]
    ends = np.concatenate([first[left], last[left], last[right], first[right]])
    one, other = np.split(ends, 2)
    used, places = np.unique(ends, return_inverse=True)
    found = compare_given_names(texts.take(used), places[: len(one)], places[len(one) :], lookups)
    alike = (found.similarities >= _MISTYPED) | (found.variants != Variant.NONE)
    alike |= are_romanisations(texts, one, other)
    swapped = np.zeros(len(pairs), bool)
    swapped[at[alike.reshape(2, -1).all(axis=0)]] = True
    return swapped


def _as_it_sounds(names: pa.Array) -> pa.Array:
    for letters, sound in _SOUNDS.items():
        names = pc.replace_substring_regex(names, letters, sound)
    return names


def _have_same_words(names: pa.Array, left: Ints, right: Ints) -> Mask:
    matrix = words(names).matrix
    # Each word draws a number. Two sums of such numbers are equal only if their words are.
    sums = matrix.astype(np.int64) @ np.random.default_rng(0).integers(
        1 << 54, size=matrix.shape[1]
    )
    same: Mask = sums[left] == sums[right]
    return same
