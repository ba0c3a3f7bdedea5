"""Works out the features of a row's name beside the names of its candidates."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist

from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.values import codes_of, offsets_of
from mastering.engine.linking.words import Alignment, Side

EQUALITIES = ("same letters", "equivalent once cleaned", "same code")
"""These features say that two names are one."""

_AS_NEAR = 0.05
_SHORT_LIST = 200
"""A shorter list cannot show which words are common."""


class NamePairs:
    """Holds the pairs in which both have a name.

    `cells` places them in a table of rows by candidates.
    """

    def __init__(
        self, alignment: Alignment, cells: Mask, are_equivalent: Mask, list_size: int
    ) -> None:
        self.alignment, self.cells, self._list_size = alignment, cells, list_size
        self._of_spelling = self._compare_spelling() | {"equivalent once cleaned": are_equivalent}

    def features(self, optional_words: Mapping[str, float]) -> dict[str, np.ndarray]:
        """Gives each feature's value for every pair.

        A word's weight falls as far as it is optional.
        """
        alignment, size = self.alignment, max(self._list_size, _SHORT_LIST)
        listed = pc.index_in(alignment.names.vocabulary, pa.array([*optional_words], pa.string()))
        optional = np.array([*optional_words.values(), 0])[listed.fill_null(-1).to_numpy()]
        row, candidate = (
            _Weighed(alignment, side, size, optional.astype(np.float32)) for side in alignment.sides
        )
        shared = np.minimum(row.shared, candidate.shared)
        spelling, shortness = self._of_spelling, np.log10(size / self._list_size)
        likeness = (row.coverage + candidate.coverage + spelling["letters in common"]) / 3
        return {
            "start": np.ones(len(shared)),
            "size of the list": np.full(len(shared), np.log(size / 1000) / 5),
            **spelling,
            "shared words": np.log1p(shared),
            "rarest shared word": np.minimum(row.rarest_shared, candidate.rarest_shared),
            "a shared word that no other has": np.minimum(
                row.unique_shared, candidate.unique_shared
            ),
            "shared in another form": np.maximum(row.respelled, candidate.respelled),
            "same words": (row.most_missing == 0) & (candidate.most_missing == 0),
            **{f"row: {name}": each for name, each in row.features().items()},
            **{f"candidate: {name}": each for name, each in candidate.features().items()},
            "both have words of their own": np.minimum(row.most_missing, candidate.most_missing),
            "own words in a short list": np.minimum(row.most_missing, candidate.most_missing)
            * shortness,
            "qualifiers differ": np.minimum(row.qualifier, candidate.qualifier),
            "numbers differ": row.has_own_number & candidate.has_own_number,
            "lead in shared words": self._lead(candidate.shared).clip(-1, 1),
            "lead in likeness": self._lead(likeness),
            "lead in likeness, if small": self._lead(likeness).clip(-0.1, 0.1) * 5,
            "others that share as much": np.log1p(self._others_as_high(candidate.shared)),
        }

    def _compare_spelling(self) -> dict[str, np.ndarray]:
        names, left, right = self.alignment.names, self.alignment.left, self.alignment.right
        letters = names.squeezed.to_numpy(zero_copy_only=False)
        lengths = pc.utf8_length(names.squeezed).to_numpy().clip(min=1)
        common = cpdist(letters[left], letters[right], scorer=LCSseq.similarity)
        in_common = 2 * common / (lengths[left] + lengths[right])
        shares_code = names.hold_a_code_of(left, right) | names.hold_a_code_of(right, left)
        has_code = np.diff(offsets_of(names.model_codes)) > 0

        def same(texts: pa.Array) -> Mask:
            codes = codes_of(texts)
            are_same: Mask = codes[left] == codes[right]
            return are_same

        return {
            "letters in common": in_common,
            "nearly all letters in common": (in_common - 0.8).clip(min=0) * 5,
            "letters of the shorter": common / np.minimum(lengths[left], lengths[right]),
            "same letters": same(names.squeezed),
            "same as written": same(names.written),
            "same but for qualifiers": same(names.mains),
            "same code": shares_code,
            "same code in other words": shares_code * (1 - in_common) * 4,
            "codes differ": has_code[left] & has_code[right] & ~shares_code,
        }

    def _by_row(self, values: Floats) -> Floats:
        table = np.zeros(self.cells.shape, np.float32)
        table[self.cells] = values
        return table

    def _lead(self, values: Floats) -> Floats:
        """Gives how far each pair is above the best other pair of its row."""
        table = self._by_row(values)
        second, best = np.sort(table, axis=1)[:, -2:].T[:, :, None]
        leads: Floats = (table - np.where(table == best, second, best))[self.cells]
        return leads

    def _others_as_high(self, values: Floats) -> Ints:
        table = np.where(self.cells, self._by_row(values), -1)
        counts: Ints = (table[:, None, :] >= table[:, :, None] - _AS_NEAR).sum(axis=2)[self.cells]
        return counts - 1


class _Weighed:
    """Weighs the words that one name of each pair shares with the other, and has alone."""

    def __init__(self, alignment: Alignment, side: Side, size: int, optional: Floats) -> None:
        names, self._side = alignment.names, side
        self._starts = np.searchsorted(side.pairs, np.arange(len(alignment.left)))
        is_qualifier, is_number = names.is_qualifier[side.places], names.is_number[side.codes]
        idf = np.log((size + 2) / (side.holders.clip(min=1) + 1)) / np.log(size / 2 + 2)
        lacking = (1 - side.found) * (1 - optional[side.codes])
        shared, missing = idf * side.found, idf * lacking
        in_main = missing * ~is_qualifier
        self.shared, self.rarest_shared = self._sum(shared), self._most(shared)
        self.unique_shared = self._most((side.found == 1) / side.holders.clip(min=1))
        self.coverage = self.shared / (self.shared + self._sum(missing)).clip(min=1e-6)
        self.respelled = self._most(shared * (side.found < 1))
        self.most_missing = self._most(np.sqrt(idf) * lacking * ~is_qualifier)
        self.qualifier = self._most(missing * is_qualifier)
        self.has_own_number = self._most(is_number & (side.found == 0))
        self._others = {
            "words of its own": np.log1p(self._sum(in_main)),
            "count of its own words": np.log1p(self._sum(lacking * ~is_qualifier)),
            "own word that others have": self._most(
                lacking * ~is_qualifier * (side.holders > (side is alignment.sides[1]))
            ),
            "first word missing": lacking[self._starts],
            "any word of its own": self._most(lacking),
            "own word that is rare": self._most(
                lacking * ~is_qualifier * (idf - 0.6).clip(min=0) * 2.5
            ),
        }

    def features(self) -> dict[str, np.ndarray]:
        return self._others | {
            "coverage": self.coverage,
            "rarest own word": self.most_missing,
            "qualifier of its own": self.qualifier,
            "number of its own": self.has_own_number,
        }

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._starts)

    def _most(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self._starts)
