"""Scores business names that are not equal, word by word."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.comparing.edits import edit_similarities
from mastering.engine.core.arrays import Floats, Ints, ranges, slices_by_cost
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.values import as_mask, offsets_of
from mastering.engine.graded.routines import common
from mastering.engine.preparing.lookups import Lookups

BUSINESS_NAME_SCORES = range(100)

_MOST_WORDS = 20
_BATCH_WORD_PAIRS = 2_000_000
_MISTYPED = 0.749
_SWAP, _TYPO, _EXTRA, _INSERTED, _MANY_ERRORS = 1, 2, 2, 3, 10


def business_name_scores(texts: pa.Array, left: Ints, right: Ints, lookups: Lookups) -> Floats:
    names = _Names(texts)
    scores = np.empty(len(left))
    for batch in slices_by_cost(names.counts[left] * names.counts[right], _BATCH_WORD_PAIRS):
        one, other = left[batch], right[batch]
        scores[batch] = _scores(names.errors(one, other), names.errors(other, one))
    scores = np.floor(scores).clip(0, 99)
    scores[scores == common.BLANK] -= 1
    return np.where(common.same_but_for_spaces(texts, left, right), 99, scores)


def _scores(one: Floats, other: Floats) -> Floats:
    """Scores two names' errors.

    Words with no partner on both sides stand in each other's place, and cost their share.
    """
    words, mistyped, swapped = np.maximum(one[:3], other[:3])
    unpaired = np.stack([one[3] + one[4], other[3] + other[4]])
    replaced, surplus = unpaired.min(axis=0), np.ptp(unpaired, axis=0)
    inserted = np.minimum(surplus, np.where(unpaired[0] > unpaired[1], one[3], other[3]))
    small = _SWAP * swapped + _TYPO * mistyped
    small += _INSERTED * inserted + _EXTRA * (surplus - inserted)
    errs_much = 3 * (mistyped + swapped + replaced + surplus) > words
    lost = np.maximum(small, _MANY_ERRORS * errs_much)
    scores: Floats = 100 - lost - 100 * replaced / (words - surplus).clip(min=1)
    return scores


class _Names:
    def __init__(self, texts: pa.Array) -> None:
        lists = pc.split_pattern(texts, " ", max_splits=_MOST_WORDS - 1)
        encoded = lists.flatten().dictionary_encode()
        self._words, self._codes = encoded.dictionary, encoded.indices.to_numpy()
        self._has_digit = as_mask(pc.match_substring_regex(self._words, r"\d"))
        self._starts = offsets_of(lists)
        self.counts = np.diff(self._starts)

    def errors(self, own: Ints, others: Ints) -> Floats:
        """Counts each own name's words, and those mistyped, swapped, inserted and extra."""
        pair, place = ranges(self._starts[own], self.counts[own])
        word, across = ranges(self._starts[others[pair]], self.counts[others[pair]])
        # Of equally good partners a word takes the nearest, so that a repeated word is no swap.
        shift = (across - self._starts[others[pair]][word]) - (place - self._starts[own[pair]])[
            word
        ]
        alike = self._alike(self._codes[place[word]], self._codes[across])
        merit = 2 * _MOST_WORDS * alike - np.abs(shift)
        best = np.maximum.reduceat(merit, np.flatnonzero(np.diff(word, prepend=-1)))
        chosen = np.flatnonzero((merit == best[word]) & (alike > 0))
        chosen = chosen[np.unique(word[chosen], return_index=True)[1]]
        # A word of the other name is the partner of one word at most.
        chosen = chosen[np.argsort(-merit[chosen], kind="stable")]
        taken = directed_keys(pair[word[chosen]], across[chosen])
        chosen = np.sort(chosen[np.unique(taken, return_index=True)[1]])
        paired = pair[word[chosen]]

        def count(pairs: Ints) -> Ints:
            return np.bincount(pairs, minlength=len(own))

        goes_back = (np.diff(paired) == 0) & (np.diff(across[chosen]) < 0)
        reach = np.zeros(len(own), int)
        reach[paired] = place[word[chosen]] - self._starts[own[paired]] + 1
        words = self.counts[own]
        mistyped, swapped = count(paired[alike[chosen] == 1]), count(paired[1:][goes_back])
        return np.array([words, mistyped, swapped, reach - count(paired), words - reach], float)

    def _alike(self, one: Ints, other: Ints) -> Ints:
        """Gives 2 for the same word, 1 for a typo and otherwise 0. Numbers have no typos."""
        encoded = pa.array(directed_keys(one, other)).dictionary_encode()
        first, second = split_keys(encoded.dictionary.to_numpy())
        is_typo = edit_similarities(self._words, first, second) > _MISTYPED
        is_typo &= ~self._has_digit[first] & ~self._has_digit[second]
        alike: Ints = np.where(first == second, 2, is_typo)[encoded.indices.to_numpy()]
        return alike
