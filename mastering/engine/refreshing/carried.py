"""Which of the old prepared records are still there, and at which rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.pairs import Pairs, directed_keys
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask
from mastering.engine.refreshing.scanning import ends_by


class KeptPairs(NamedTuple):
    pairs: Pairs
    """Those between unchanged records, by their new rows."""
    is_kept: Mask
    """For each of the old pairs."""
    bereaved: Ints
    """The new rows of unchanged records that had a pair with one that changed or went."""


@dataclass(frozen=True)
class Carried:
    """Both have one schema, and may be encoded. The records that stay keep their order."""

    old: Records
    new: Records
    old_row_of: Ints
    """For each new record, the old one with its source and id, or -1."""
    is_fresh: Mask
    """Whether it was added or has changed."""

    @classmethod
    def between(cls, old: Records, new: Records) -> Self:
        """By comparing every record."""
        parts = []
        for was, now in zip(old.source_rows, new.source_rows, strict=True):
            places = pc.index_in(new.ids[now], old.ids[was]).fill_null(-1).to_numpy()
            parts.append(np.where(places < 0, -1, places + was.start))
        rows = np.concatenate(parts).astype(np.int64)
        is_fresh, at = rows < 0, pa.array(rows, mask=rows < 0)
        for name, values in new.values.items():
            texts = (pc.binary_join(each, "\0") for each in (values, old.values[name].take(at)))
            is_fresh |= ~as_mask(pc.equal(*texts))
        return cls(old, new, rows, is_fresh)

    @cached_property
    def origin_of(self) -> Ints:
        """As `old_row_of`, but -1 for a changed record too."""
        return np.where(self.is_fresh, -1, self.old_row_of)

    @cached_property
    def new_row_of(self) -> Ints:
        """For each old record; -1 if it has changed or gone."""
        rows, staying = np.full(len(self.old), -1, np.int32), np.flatnonzero(~self.is_fresh)
        rows[self.old_row_of[staying]] = staying
        return rows

    @cached_property
    def fresh(self) -> Records:
        return self.new.take(np.flatnonzero(self.is_fresh))

    @cached_property
    def departed(self) -> Records:
        """Those that have changed or gone, as they were."""
        return self.old.take(np.flatnonzero(self.new_row_of < 0))

    def pairs(self, pairs: Pairs) -> KeptPairs:
        keys, count, flags, bereaved = np.empty(len(pairs), np.int64), 0, [], []
        for left, right in ends_by(self.new_row_of, pairs):
            flags.append(is_kept := (left | right) >= 0)
            bereaved.append(np.maximum(left, right)[~is_kept])
            kept = directed_keys(left, right)[is_kept]
            keys[count : count + len(kept)] = kept
            count += len(kept)
        ends = np.concatenate(bereaved)
        return KeptPairs(Pairs(keys[:count]), np.concatenate(flags), ends[ends >= 0])
