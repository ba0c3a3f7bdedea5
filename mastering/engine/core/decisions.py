"""What people have decided, by lasting name (`Decisions`) and by row (`Constraints`)."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from mastering.engine.core.arrays import Ints
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import RecordRef, Records


class Verdict(StrEnum):
    MATCH = "match"
    DISTINCT = "distinct"
    UNSURE = "unsure"


class RefPair(NamedTuple):
    left: RecordRef
    right: RecordRef

    @classmethod
    def of(cls, first: RecordRef, second: RecordRef) -> "RefPair":
        """The same pair whichever record is named first."""
        if first == second:
            raise InputError("A pair needs two different records.")
        return cls(min(first, second), max(first, second))


@dataclass(frozen=True)
class Constraints:
    matches: Pairs
    distincts: Pairs
    unsure: Pairs
    lock_of: Ints
    """For each record, the number of the approved cluster that holds it, or -1."""

    @property
    def labelled(self) -> Pairs:
        return self.matches | self.distincts


@dataclass(frozen=True)
class Decisions:
    verdicts: dict[RefPair, Verdict]
    locks: Sequence[Sequence[RecordRef]] = ()
    """The records of each approved cluster."""

    def within(self, records: Records) -> "Decisions":
        """Without the verdicts on records of sources that were added after these."""
        known = {source.name for source in records.schema.sources}
        verdicts = {
            pair: verdict
            for pair, verdict in self.verdicts.items()
            if {pair.left.source, pair.right.source} <= known
        }
        return Decisions(verdicts, self.locks)

    def among(self, records: Records) -> Constraints:
        lock_of = np.full(len(records), -1)
        locks = sorted(sorted(lock) for lock in self.locks)
        locked = _rows(records, [ref for lock in locks for ref in lock])
        lock_of[locked] = np.repeat(np.arange(len(locks)), [len(lock) for lock in locks])
        return Constraints(
            matches=self._pairs(records, Verdict.MATCH),
            distincts=self._pairs(records, Verdict.DISTINCT),
            unsure=self._pairs(records, Verdict.UNSURE),
            lock_of=lock_of,
        )

    def _pairs(self, records: Records, verdict: Verdict) -> Pairs:
        pairs = [pair for pair, given in self.verdicts.items() if given == verdict]
        rows = _rows(records, [ref for pair in pairs for ref in pair])
        return Pairs.of(rows[0::2], rows[1::2])


def _rows(records: Records, refs: Sequence[RecordRef]) -> Ints:
    rows = records.rows_of(refs)
    if (rows < 0).any():
        unknown = refs[int(rows.argmin())]
        raise InputError(
            f"A label names the record {quoted(unknown.id)} of the source "
            f"{quoted(unknown.source)}, and there is no such record."
        )
    return rows
