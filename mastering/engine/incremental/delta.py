"""Tells how a project's records differ from those of the run before."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.components import Grouping
from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.shuffles import hash_partitions
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.hashes import hashes
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask
from mastering.engine.kernels.pair_keys import renumbered


class KeptPairs(NamedTuple):
    pairs: Pairs
    """These are the pairs between unchanged records, by their new rows."""
    places: Ints
    """Each pair has its position among the old pairs."""
    affected: Ints
    """These are the new rows of the unchanged records that lost a pair."""


@dataclass(frozen=True)
class Delta:
    """Relates the old records to the new.

    Both sets of records have one schema, and their values may be dictionary-encoded.
    """

    old: Records
    new: Records
    old_row_of: Ints
    """Each new record has the row of the old one with its source and id, or -1."""
    is_fresh: Mask
    """Tells whether each new record was added or has changed."""

    @classmethod
    def between(cls, old: Records, new: Records) -> Self:
        """Finds the differences by comparing every record."""
        parts = []
        for was, now in zip(old.source_rows, new.source_rows, strict=True):
            places = pc.index_in(new.ids[now], old.ids[was]).fill_null(-1).to_numpy()
            parts.append(np.where(places < 0, -1, places + was.start))
        rows = np.concatenate(parts).astype(np.int64)
        is_fresh, at = rows < 0, pa.array(rows, mask=rows < 0)
        for name, values in new.values.items():
            texts = (pc.binary_join(each, "\0") for each in (values, old.values[name].take(at)))
            is_fresh |= ~as_mask(pc.equal(*texts))
        is_fresh[rows >= 0] |= new.known_kinds[rows >= 0] != old.known_kinds[rows[rows >= 0]]
        return cls(old, new, rows, is_fresh)

    @cached_property
    def origin_of(self) -> Ints:
        """Gives each new record its old row if it is unchanged, or else -1."""
        return np.where(self.is_fresh, -1, self.old_row_of)

    @cached_property
    def new_row_of(self) -> Ints:
        """Gives each old record its new row, or -1 if it has changed or gone."""
        rows, staying = np.full(len(self.old), -1, np.int32), np.flatnonzero(~self.is_fresh)
        rows[self.old_row_of[staying]] = staying
        return rows

    def earlier(self, values: pa.Array) -> pa.Array:
        """Takes a value for each old record, and gives one for each new record, or null."""
        return values.take(pa.array(self.old_row_of, mask=self.old_row_of < 0))

    def kept(self, pairs: Pairs) -> KeptPairs:
        """Drops the old pairs that have a changed or removed record. The rest stay in order."""
        keys, places = renumbered(pairs.keys, self.new_row_of)
        ends = self.new_row_of[Pairs(pairs.keys[pairs.touch(self.new_row_of < 0)]).rows()]
        return KeptPairs(Pairs(keys), places, ends[ends >= 0])


def are_fresh(new: Dataset[Records], old: Dataset[Records]) -> Dataset[Mask]:
    """Tells whether each new record was added or has changed, on any backend."""
    count = max(new.layout.count, old.layout.count)

    def by_id(records: Dataset[Records]) -> Grouping:
        return Grouping(records.map(lambda own: hash_partitions(hashes(own.ids), count)), count)

    grouping = by_id(new)
    found = by_id(old).gather(old).join(grouping.gather(new), Delta.between)
    return grouping.scatter(found.map(lambda delta: delta.is_fresh)).persist()
