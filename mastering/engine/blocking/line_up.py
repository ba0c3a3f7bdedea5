"""Finds partners quickly, by listing every pair of a block or else by chaining it."""

import numpy as np

from mastering.engine.blocking.model import CHAIN_LINKS, CROWD
from mastering.engine.core.arrays import Ints, distinct, offsets_for, ranges
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.pairs import directed_keys, split_keys


class LineUp:
    """Puts the records in order of their blocks, so that a record's partners stand beside it."""

    def __init__(self, blocks: Blocks, *, chains: bool) -> None:
        shared = np.flatnonzero((blocks.sizes > 1)[blocks.codes])
        codes, rows = split_keys(distinct(directed_keys(blocks.codes[shared], blocks.rows[shared])))
        firsts = np.flatnonzero(np.diff(codes, prepend=-1)).astype(np.int32)
        sizes = np.diff(firsts, append=np.int32(len(codes)))
        self._rows = rows.astype(np.int32)
        self._starts, self._ends = np.repeat(firsts, sizes), np.repeat(firsts + sizes, sizes)
        if chains:
            at = np.flatnonzero(self._ends - self._starts > CROWD)
            self._starts[at] = np.maximum(self._starts[at], at - CHAIN_LINKS)
            self._ends[at] = np.minimum(self._ends[at], at + CHAIN_LINKS + 1)
        # Record n stands at the places _places[_offsets[n] : _offsets[n + 1]], one for each block.
        _, places = split_keys(np.sort(directed_keys(rows, np.arange(len(rows)))))
        self._places = places.astype(np.int32)
        self._offsets = offsets_for(rows, len(blocks.offsets) - 1).astype(np.int32)

    def partner_counts(self) -> Ints:
        """Counts a partner once for each block that it shares."""
        others = (self._ends - self._starts - 1)[self._places]
        return np.diff(np.concatenate([[0], np.cumsum(others)])[self._offsets])

    def partners(self, rows: Ints, *, later_only: bool) -> tuple[Ints, Ints]:
        firsts = self._offsets[rows]
        whose, at = ranges(firsts, self._offsets[rows + 1] - firsts)
        places = self._places[at]
        starts = places + 1 if later_only else self._starts[places]
        which, others = ranges(starts, self._ends[places] - starts)
        left, right = rows[whose][which], self._rows[others]
        return split_keys(distinct(directed_keys(left, right)[left != right]))
