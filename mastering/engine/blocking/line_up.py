"""The quick way to find partners, for when no record is in more than one block."""

import numpy as np

from mastering.engine.core.arrays import Ints, ranges
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.pairs import directed_keys, split_keys


class LineUp:
    """The records in order of their blocks, so that a record's partners stand beside it."""

    def __init__(self, blocks: Blocks) -> None:
        shared = np.flatnonzero(blocks.sizes[blocks.codes] > 1)
        codes, rows = split_keys(np.sort(directed_keys(blocks.codes[shared], blocks.rows[shared])))
        firsts = np.flatnonzero(np.diff(codes, prepend=-1)).astype(np.int32)
        sizes = blocks.sizes[codes[firsts]].astype(np.int32)
        self._rows = rows.astype(np.int32)
        self._starts, self._ends = np.repeat(firsts, sizes), np.repeat(firsts + sizes, sizes)
        self._place_of = np.full(len(blocks.per_record), -1, np.int32)
        self._place_of[rows] = np.arange(len(rows))

    def partner_counts(self) -> Ints:
        counts = np.zeros(len(self._place_of), np.int64)
        counts[self._rows] = self._ends - self._starts - 1
        return counts

    def partners(self, rows: Ints, *, later_only: bool) -> tuple[Ints, Ints]:
        rows = rows[self._place_of[rows] >= 0]
        places = self._place_of[rows]
        starts = places + 1 if later_only else self._starts[places]
        which, others = ranges(starts, self._ends[places] - starts)
        left, right = rows[which], self._rows[others].astype(np.int64)
        return (left, right) if later_only else (left[left != right], right[left != right])
