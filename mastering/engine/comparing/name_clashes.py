"""Finds the names that are spelled much alike and yet are two people's, as relatives' often are."""

import re
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.values import as_mask, codes_of, crossings, offsets_of
from mastering.engine.preparing.name_shapes import given_names, mens_names

_MOST_WORDS = 8
_MISTYPED = 0.6  # two typos in five letters


@cache
def _womens_names() -> pa.Array:
    """Lists the other known names, and those made from a man's: Daniela, Roberta, Alexandra."""
    feminine = {re.sub("O$|E(?=R$)", "", name) + "A" for name in mens_names()}
    return pa.array(sorted({*given_names(), *feminine} - {*mens_names()}))


class NameWords:
    """Holds some pairs of names, with each word of one beside each word of the other."""

    def __init__(self, names: pa.Array, left: Ints, right: Ints) -> None:
        both = names.take(np.concatenate([left, right]))
        lists = pc.split_pattern(both, " ", max_splits=_MOST_WORDS)
        encoded = lists.flatten().dictionary_encode()
        self._words, self._codes = encoded.dictionary, encoded.indices.to_numpy()
        self._initials = codes_of(pc.utf8_slice_codeunits(self._words, 0, 1))
        self._size, self._offsets = len(left), offsets_of(lists)
        self._name_of = np.repeat(np.arange(len(both)), np.diff(self._offsets))
        self._places = np.arange(len(self._codes)) - self._offsets[self._name_of]
        pairs = np.arange(self._size)
        self._pair, self._mine, self._theirs = crossings(self._offsets, pairs, pairs + self._size)

    def differ_at_the_start(self) -> Mask:
        """Tells where the first names are two: H. is not Michael, and Paul is not Paula."""
        one, other = np.split(self._codes[self._offsets[:-1]], 2)
        is_unlike = self._initials[one] != self._initials[other]
        is_unlike &= edit_similarities(self._words, one, other) < _MISTYPED
        is_a_mans = as_mask(pc.is_in(self._words, pa.array(mens_names())))
        is_a_womans = as_mask(pc.is_in(self._words, _womens_names()))
        are_two_sexes = is_a_mans[one] & is_a_womans[other] | is_a_womans[one] & is_a_mans[other]
        # Mary may be what Ann Mary is called.
        is_same = self._codes[self._mine] == self._codes[self._theirs]
        is_same &= (self._places[self._mine] == 0) | (self._places[self._theirs] == 0)
        is_shared = np.bincount(self._pair[is_same], minlength=self._size) > 0
        differ: Mask = (is_unlike | are_two_sexes) & ~is_shared
        return differ

    def differ_in_the_middle(self, *, end_in_surnames: bool) -> Mask:
        """Tells where each has a further given name that the other lacks: Ana Luz and Ana Paula."""
        is_middle = self._places > 0
        if end_in_surnames:
            is_middle[self._offsets[1:] - 1] = False
        at = is_middle[self._mine] | is_middle[self._theirs]
        mine, theirs = self._mine[at], self._theirs[at]
        one, other = self._codes[mine], self._codes[theirs]
        is_letter = as_mask(pc.equal(pc.utf8_length(self._words), 1))
        agree = (is_letter[one] | is_letter[other]) & is_middle[mine] & is_middle[theirs]
        agree &= self._initials[one] == self._initials[other]
        agree |= edit_similarities(self._words, one, other) >= _MISTYPED
        is_middle[mine[agree]] = is_middle[theirs[agree]] = False
        has_its_own = np.bincount(self._name_of[is_middle], minlength=2 * self._size) > 0
        differ: Mask = has_its_own[: self._size] & has_its_own[self._size :]
        return differ
