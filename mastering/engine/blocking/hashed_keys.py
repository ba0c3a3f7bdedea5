"""Keys as hashes, by which records can meet that are not in one table.

A key of several terms is the sum of their hashes. Two different keys clash once in 2**64 times.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from mastering.engine.blocking.keys import key_texts
from mastering.engine.blocking.model import KeyTerm
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, ranges
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.hashes import hashes, mixed
from mastering.engine.core.values import as_mask, owners

WholeKey = tuple[KeyTerm, ...]

_MARK = 2**21 - 1


class Entries(NamedTuple):
    """Records, each beside a key that it has."""

    rows: Ints
    keys: Ints

    @classmethod
    def joined(cls, parts: Iterable["Entries"]) -> "Entries":
        nothing = Entries(np.empty(0, np.int64), np.empty(0, np.int64))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))


class HashedKeys:
    def __init__(self, blocks: Mapping[KeyTerm, Blocks]) -> None:
        """Equal values of a term have the same code: a hash, or any other number."""
        self._blocks = blocks
        self._marks: dict[KeyTerm, tuple[Ints, Ints]] = {}

    @classmethod
    def of_texts(cls, index: RecordIndex, terms: Iterable[KeyTerm]) -> Self:
        return cls({term: hashed_term(index, term) for term in terms})

    def of(self, key: WholeKey, rows: Ints | None = None) -> Entries:
        """Of all the records, or of some."""
        blocks = reduce(summed, (self._salted(term, rows) for term in key))
        return Entries(blocks.rows if rows is None else rows[blocks.rows], blocks.codes)

    def holders(self, key: WholeKey, wanted: Ints) -> Entries:
        """The entries with one of some hashes. A few bits of each record's first rule most out."""
        marks, several = zip(*map(self._marks_of, key), strict=True)
        is_wanted = np.zeros(_MARK + 1, bool)
        is_wanted[wanted & _MARK] = True
        is_near = is_wanted.take(reduce(np.add, marks) & _MARK)
        is_near[np.concatenate(several)] = True
        near = self.of(key, np.flatnonzero(is_near))
        kept = np.isin(near.keys, wanted)
        return Entries(near.rows[kept], near.keys[kept])

    def _salted(self, term: KeyTerm, rows: Ints | None) -> Blocks:
        offsets, codes = self._blocks[term].offsets, self._blocks[term].codes
        if rows is not None:
            counts = offsets[rows + 1] - offsets[rows]
            codes = codes[ranges(offsets[rows], counts)[1]]
            offsets = np.concatenate([[0], np.cumsum(counts)])
        return Blocks(offsets, mixed(codes + hashes(pa.array([str(term)]))))

    def _marks_of(self, term: KeyTerm) -> tuple[Ints, Ints]:
        """Also the records that have several values, and so cannot be ruled out."""
        if term not in self._marks:
            blocks = self._salted(term, None)
            filled = np.flatnonzero(blocks.per_record)
            marks = np.arange(len(blocks.per_record), dtype=np.int32) & _MARK
            marks[filled] = blocks.codes[blocks.offsets[filled]] & _MARK
            self._marks[term] = marks, np.flatnonzero(blocks.per_record > 1)
        return self._marks[term]


def summed(one: Blocks, other: Blocks) -> Blocks:
    """Each of a record's hashes with each of its others."""
    rows, mine, theirs = one.crossed_with(other)
    return Blocks(_offsets(rows, len(one.per_record)), one.codes[mine] + other.codes[theirs])


def chained(one: Blocks, other: Blocks) -> Blocks:
    """As `summed`, but two values that change places give another hash."""
    return summed(Blocks(one.offsets, mixed(one.codes)), other)


def hashed_values(columns: list[pa.ListArray]) -> Blocks:
    """Each record's values in any of the columns."""
    rows = np.concatenate([*map(owners, columns)])
    encoded = pa.concat_arrays([each.flatten() for each in columns]).dictionary_encode()
    codes = encoded.indices.to_numpy()[np.argsort(rows, kind="stable")]
    return Blocks(_offsets(rows, len(columns[0])), hashes(encoded.dictionary)[codes])


def hashed_term(index: RecordIndex, term: KeyTerm) -> Blocks:
    if term.attribute not in index.columns or not index.columns[term.attribute].filled:
        return Blocks.single(np.zeros(len(index.records), bool))
    rows, texts, text_of = key_texts(index, term)
    kept = as_mask(texts.is_valid())[text_of]
    offsets = _offsets(rows[kept], len(index.records))
    return Blocks(offsets, hashes(texts.fill_null(""))[text_of[kept]])


def _offsets(rows: Ints, records: int) -> Ints:
    return np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=records))])
