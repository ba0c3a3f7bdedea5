"""What a new record needs to know of many others, kept so that it need not be put among them all.

That is enough where blocking is by keys and no comparison weighs tokens, as is usual for large
data. Texts are looked up by their hashes. A clash only adds a candidate, which is then tested.
"""

from functools import reduce

import numpy as np
import pyarrow.compute as pc

from mastering.engine.blocking.keys import key_texts
from mastering.engine.blocking.model import BlockingModel, KeyTerm
from mastering.engine.comparing.index import RecordIndex, rarities
from mastering.engine.core.arrays import Ints, distinct, ranges
from mastering.engine.core.blocks import Blocks
from mastering.engine.core.hashes import hashes, mixed
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.bad_values import Reason
from mastering.engine.preparing.habits import Habits, habits_of
from mastering.engine.preparing.prepare import Prepared, prepare


class Directory:
    def __init__(self, originals: Records, prepared: Prepared, blocking: BlockingModel) -> None:
        self.records, self._clauses = prepared.records, blocking.clauses
        self._habits = habits_of(originals).by_source
        shared = prepared.ignored.filter(pc.field("reason") == Reason.SHARED)
        self._shared = {
            name: hashes(shared.filter(pc.field("attribute") == name)["cleaned"].unique())
            for name in shared["attribute"].unique().to_pylist()
        }
        index = RecordIndex(self.records)
        self._counts = {
            name: (*_in_order(hashes(column.values), column.counts), column.filled)
            for name, column in index.columns.items()
        }
        self._rows = [_in_order(keys.codes, keys.rows) for keys in self._keys(index)]

    def cleaned(self, arriving: Records, source: int) -> Records:
        """As they would be among the records of that source."""
        return prepare(
            arriving, habits=Habits([self._habits[source]], []), shared=self._shared
        ).records

    def rows_near(self, cleaned: Records) -> Ints:
        """Those that share a clause's keys with any of these."""
        found = []
        for keys, (known, rows) in zip(self._keys(RecordIndex(cleaned)), self._rows, strict=True):
            starts = np.searchsorted(known, keys.codes)
            found.append(
                rows[ranges(starts, np.searchsorted(known, keys.codes, "right") - starts)[1]]
            )
        return distinct(np.concatenate(found))

    def index_of(self, few: Records) -> RecordIndex:
        """In which a value is as rare as it is among all the records and one more."""
        index = RecordIndex(few)
        for name in index.columns.keys() & self._counts:
            column, (known, counts, filled) = index.columns[name], self._counts[name]
            at = np.searchsorted(known, hashes(column.values)).clip(max=len(known) - 1)
            column.rarities = rarities(counts[at] + 1, filled + 1)
        return index

    def _keys(self, index: RecordIndex) -> list[Blocks]:
        """For each clause, the hashes of each record's keys."""
        terms = {term for clause in self._clauses for term in clause.keys}
        hashed = {term: _hashed_keys(index, term) for term in terms}
        return [reduce(_both, map(hashed.__getitem__, x.keys)) for x in self._clauses]


def _hashed_keys(index: RecordIndex, term: KeyTerm) -> Blocks:
    if term.attribute not in index.columns:
        return Blocks.single(np.zeros(len(index.records), bool))
    rows, texts, text_of = key_texts(index, term)
    kept = as_mask(texts.is_valid())[text_of]
    offsets = np.searchsorted(rows[kept], np.arange(len(index.records) + 1))
    return Blocks(offsets, hashes(texts.fill_null(""))[text_of[kept]])


def _both(one: Blocks, other: Blocks) -> Blocks:
    rows, mine, theirs = one.crossed_with(other)
    offsets = np.searchsorted(rows, np.arange(len(one.offsets)))
    return Blocks(offsets, mixed(one.codes[mine]) + other.codes[theirs])


def _in_order(keys: Ints, values: Ints) -> tuple[Ints, Ints]:
    order = np.argsort(keys)
    return keys[order], values[order]
