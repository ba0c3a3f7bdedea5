"""Defines blocks, the groups of records that may hold a pair.

Only records that share one are compared.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from mastering.engine.core.arrays import (
    Ints,
    Mask,
    narrowed,
    offsets_for,
    ranges,
    repeated_rows,
)
from mastering.engine.core.caching import cached_property
from mastering.engine.core.values import crossings
from mastering.engine.kernels.integers import crossed_sums, numbered


@dataclass(frozen=True)
class Blocks:
    """Record n is in the blocks `codes[offsets[n] : offsets[n + 1]]`, numbered from 0."""

    offsets: Ints
    codes: Ints

    @classmethod
    def of(cls, rows: Ints, keys: Ints, records: int) -> Self:
        """Makes blocks from each row's key. Equal keys share a block. The rows must be in order."""
        are_small = keys.max(initial=0) < len(keys)  # then they serve as they are, unhashed
        codes = keys if are_small else numbered(keys)[0]
        return cls(narrowed(offsets_for(rows, records)), narrowed(codes))

    @classmethod
    def single(cls, members: Mask) -> Self:
        offsets = np.zeros(len(members) + 1, np.int32)
        np.cumsum(members, out=offsets[1:])
        return cls(offsets, np.zeros(offsets[-1], np.int32))

    @cached_property
    def per_record(self) -> Ints:
        return np.diff(self.offsets).astype(np.int32, copy=False)

    @property
    def rows(self) -> Ints:
        """Gives the record that each of `codes` belongs to."""
        return repeated_rows(self.per_record)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def comparisons(self) -> int:
        return int(self.sizes @ (self.sizes - 1)) // 2

    def __and__(self, other: "Blocks") -> "Blocks":
        """Intersects the blocks: two records share one of the result if they share one of each."""
        if not self.codes.any() and (self.per_record == 1).all():
            return other
        mine = self.codes.astype(np.int64) << 32
        offsets, keys = crossed_sums(self.offsets, mine, other.offsets, other.codes)
        return Blocks(offsets, numbered(keys)[0])

    def crossed_with(self, other: "Blocks") -> tuple[Ints, Ints, Ints]:
        """Crosses each record's blocks here with its blocks there.

        It gives the record, and the places of both blocks.
        """
        counts = np.multiply(self.per_record, other.per_record, dtype=np.int64)
        if counts.max(initial=0) <= 1:
            both = np.flatnonzero(counts)
            return both, self.offsets[both], other.offsets[both]
        rows, step = ranges(np.zeros_like(counts), counts)
        down, across = np.divmod(step, other.per_record[rows])
        return rows, self.offsets[rows] + down, other.offsets[rows] + across

    def of_records(self, rows: Ints) -> "Blocks":
        """Keeps the blocks of some records, which are numbered from 0 again."""
        which, places = ranges(self.offsets[rows], self.per_record[rows])
        return Blocks.of(which, self.codes[places], len(rows))

    def where(self, is_kept: Mask) -> "Blocks":
        """Keeps some of `codes`."""
        offsets = np.concatenate([[0], np.cumsum(is_kept)])[self.offsets]
        return Blocks(narrowed(offsets), self.codes[is_kept])

    def first_only(self) -> "Blocks":
        rows = np.flatnonzero(self.per_record)
        return Blocks.of(rows, self.codes[self.offsets[rows]], len(self.per_record))

    def shared(self, left: Ints, right: Ints) -> Mask:
        """Tells whether the two records of each pair have a block in common."""
        pair, lefts, rights = crossings(self.offsets, left, right)
        found = np.zeros(len(left), bool)
        found[pair[self.codes[lefts] == self.codes[rights]]] = True
        return found

    def matrix(self) -> csr_matrix:
        """Gives a matrix with a row per record and a column per block.

        A block of one record is left out.
        """
        is_shared = self.sizes > 1
        kept = self.where(is_shared[self.codes])
        columns = (np.cumsum(is_shared) - 1)[kept.codes]
        shape = (len(self.per_record), int(is_shared.sum()))
        matrix = csr_matrix((np.ones(len(columns), bool), columns, kept.offsets), shape=shape)
        matrix.sum_duplicates()
        return matrix
