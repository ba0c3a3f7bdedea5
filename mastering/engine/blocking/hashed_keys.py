"""Turns keys into hashes, by which records can meet that are not in one table.

A key of several terms is the sum of their hashes.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache, partial, reduce
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.blocking.keys import key_texts
from mastering.engine.blocking.model import KeyTerm
from mastering.engine.blocking.terms import Terms
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, distinct, ranges
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.hashes import hashes, mixed
from mastering.engine.core.keys import Entries, summed
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import as_mask
from mastering.engine.kernels import integers

WholeKey = tuple[KeyTerm, ...]

_MARK = 2**21 - 1


class HashedKeys:
    def __init__(self, blocks: Mapping[KeyTerm, Blocks]) -> None:
        """Takes each term's blocks, where equal values have one code, such as a hash."""
        self._blocks = blocks
        self._marks: dict[KeyTerm, tuple[Ints, Ints]] = {}

    @classmethod
    def of_terms(cls, index: RecordIndex, terms: Collection[KeyTerm], *, portable: bool) -> Self:
        """Makes the keys of some terms.

        Portable keys hold among other records too. The others are quicker to make.
        """
        blocks_of = partial(hashed_term, index) if portable else Terms(index).blocks
        return cls(dict(zip(terms, in_threads(blocks_of, terms), strict=True)))

    def block_sizes(self, key: WholeKey) -> Ints:
        """Counts the records of each block. The keys must not be portable."""
        return reduce(Blocks.__and__, map(self._blocks.__getitem__, key)).sizes

    def of(self, key: WholeKey, rows: Ints | None = None) -> Entries:
        """Gives the keys of all the records, or of some."""
        blocks = reduce(summed, (self._salted(term, rows) for term in key))
        return Entries(blocks.rows if rows is None else rows[blocks.rows], blocks.codes)

    def holders(self, key: WholeKey, wanted: Ints) -> Entries:
        """Finds the entries with one of some hashes. A few bits of each hash rule most out."""
        marks, several = zip(*map(self._marks_of, key), strict=True)
        is_wanted = np.zeros(_MARK + 1, bool)
        is_wanted[wanted & _MARK] = True
        is_near = is_wanted.take(reduce(np.add, marks) & _MARK)
        is_near &= reduce(np.bitwise_or, marks) >= 0
        is_near[np.concatenate(several)] = True
        near = self.of(key, np.flatnonzero(is_near))
        return near.take(np.flatnonzero(as_mask(pc.is_in(near.keys, pa.array(wanted)))))

    def rows_sharing(self, keys: Sequence[WholeKey], rows: Ints) -> Ints:
        """Finds the records that share a key with one of a few, and builds no blocks to do so."""
        holders = in_threads(lambda key: self.holders(key, self.of(key, rows).keys), keys)
        return distinct(Entries.concat(holders).rows)

    def _salted(self, term: KeyTerm, rows: Ints | None) -> Blocks:
        offsets, codes = self._blocks[term].offsets, self._blocks[term].codes
        if rows is not None:
            counts = offsets[rows + 1] - offsets[rows]
            codes = codes[ranges(offsets[rows], counts)[1]]
            offsets = np.concatenate([[0], np.cumsum(counts)])
        return Blocks(offsets, mixed(codes + _salt(term)))

    def _marks_of(self, term: KeyTerm) -> tuple[Ints, Ints]:
        """Gives a few bits of each record's hash or -1, and the records with several hashes."""
        if term not in self._marks:
            blocks = self._blocks[term]
            found = integers.marks(blocks.offsets, blocks.codes, _salt(term).item(), _MARK)
            self._marks[term] = found, np.flatnonzero(blocks.per_record > 1)
        return self._marks[term]


@lru_cache(1_000)
def _salt(term: KeyTerm) -> Ints:
    return hashes(pa.array([str(term)]))


def hashed_term(index: RecordIndex, term: KeyTerm) -> Blocks:
    if term.attribute not in index.columns or not index.columns[term.attribute].filled:
        return Blocks.single(np.zeros(len(index.records), bool))
    texts, blocks = key_texts(index, term)
    return Blocks(blocks.offsets, hashes(texts.fill_null(""))[blocks.codes])
