"""Holds what people have decided, by lasting name (`Decisions`) and by row (`Constraints`)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import RecordRef, Records

PAIR_COLUMNS = ("left_source", "left_id", "right_source", "right_id")
"""Files name the two records of a pair by these columns."""


class Verdict(StrEnum):
    MATCH = "match"
    DISTINCT = "distinct"
    UNSURE = "unsure"


class RefPair(NamedTuple):
    left: RecordRef
    right: RecordRef

    @classmethod
    def of(cls, first: RecordRef, second: RecordRef) -> "RefPair":
        """Gives the same pair whichever record is named first."""
        if first == second:
            raise InputError("A pair needs two different records.")
        return cls(min(first, second), max(first, second))


@dataclass(frozen=True)
class Constraints:
    matches: Pairs
    distincts: Pairs
    unsure: Pairs
    lock_of: Ints
    """Each record has the number of the approved cluster that holds it, or -1."""
    is_movable: Mask
    """It is true where an approval only teaches the model, and does not hold the record."""
    implied_matches: Pairs
    implied_distincts: Pairs
    related: Pairs = field(default_factory=lambda: Pairs.union([]))
    """These pairs are kept apart unless a person has put them together."""

    @property
    def labelled(self) -> Pairs:
        return self.matches | self.distincts

    @property
    def decided(self) -> Pairs:
        """Gives the pairs on which a label, merge or split has a verdict that binds clusters."""
        return Pairs.union([self.labelled, self.implied_matches, self.implied_distincts])

    @property
    def put_together(self) -> Pairs:
        """Links the records that people have matched, merged or approved together."""
        approved = np.flatnonzero(self.lock_of >= 0)
        approvals = Entries(approved, self.lock_of[approved]).chains()
        return self.matches | self.implied_matches | approvals

    @property
    def teaching_rows(self) -> Ints:
        """Gives the records that a label or an approval is about."""
        return self.labelled.rows(np.flatnonzero(self.lock_of >= 0))

    def among(self, rows: Ints) -> "Constraints":
        """Keeps the constraints among some records, which are numbered from 0 again."""
        parts: dict[str, Any] = {
            name: each.among(rows) if isinstance(each, Pairs) else each[rows]
            for name, each in vars(self).items()
        }
        return replace(self, **parts)

    @property
    def binding_lock_of(self) -> Ints:
        return np.where(self.is_movable, -1, self.lock_of)


class Override(Struct, frozen=True, forbid_unknown_fields=True):
    """Holds a golden value that a verifier set, for the entity that these records made up."""

    records: tuple[RecordRef, ...]
    attribute: str
    value: str


class Signature(NamedTuple):
    """Tells who made a decision, when, and with what note. Any of them may be unknown."""

    decided_by: str = ""
    decided_at: str = ""
    note: str = ""


Signatures = dict[tuple[RecordRef, ...], Signature]
"""A key is the pair that was labelled, or the records that were approved together."""


@dataclass(frozen=True)
class Decisions:
    verdicts: dict[RefPair, Verdict]
    locks: Sequence[Sequence[RecordRef]] = ()
    """Lists the records of each approved cluster that must stay together."""
    movable: Sequence[Sequence[RecordRef]] = ()
    """Lists the records of each approved cluster that the model may change."""
    implied: dict[RefPair, Verdict] = field(default_factory=dict)
    """Holds what a merge or a split says of its many pairs.

    They bind clusters, and train nothing.
    """
    overrides: Sequence[Override] = ()
    signatures: Signatures = field(default_factory=dict)
    """Signatures are only shown, and change no result."""

    @property
    def records(self) -> set[RecordRef]:
        named = (*self.verdicts, *self.implied, *self.locks, *self.movable)
        return {ref for each in named for ref in each}

    def only(self, present: set[RecordRef]) -> "Decisions":
        """Keeps the decisions about these records. The others wait, in case theirs come."""
        verdicts, implied = (
            {pair: said for pair, said in each.items() if present.issuperset(pair)}
            for each in (self.verdicts, self.implied)
        )
        locks, movable = (
            [kept for refs in each if (kept := [ref for ref in refs if ref in present])]
            for each in (self.locks, self.movable)
        )
        signatures = {
            signed: signature
            for refs, signature in self.signatures.items()
            if len(signed := tuple(ref for ref in refs if ref in present)) > 1
        }
        return Decisions(verdicts, locks, movable, implied, self.overrides, signatures)

    def within(self, records: Records) -> "Decisions":
        refs = [*self.records]
        return self.only({*compress(refs, records.rows_of(refs) >= 0)})

    def among(self, records: Records) -> Constraints:
        lock_of, is_movable = np.full(len(records), -1), np.zeros(len(records), bool)
        approved = sorted(sorted(each) for each in (*self.locks, *self.movable))
        rows = _rows(records, [ref for each in approved for ref in each])
        lock_of[rows] = np.repeat(np.arange(len(approved)), [len(each) for each in approved])
        is_movable[_rows(records, [ref for each in self.movable for ref in each])] = True
        return Constraints(
            matches=_pairs(records, self.verdicts, Verdict.MATCH),
            distincts=_pairs(records, self.verdicts, Verdict.DISTINCT),
            unsure=_pairs(records, self.verdicts, Verdict.UNSURE),
            lock_of=lock_of,
            is_movable=is_movable,
            implied_matches=_pairs(records, self.implied, Verdict.MATCH),
            implied_distincts=_pairs(records, self.implied, Verdict.DISTINCT),
        )


def _pairs(records: Records, verdicts: dict[RefPair, Verdict], wanted: Verdict) -> Pairs:
    rows = _rows(
        records, [ref for pair, given in verdicts.items() if given == wanted for ref in pair]
    )
    return Pairs.of(rows[0::2], rows[1::2])


def _rows(records: Records, refs: Sequence[RecordRef]) -> Ints:
    rows = records.rows_of(refs)
    if (rows < 0).any():
        unknown = refs[int(rows.argmin())]
        raise InputError(
            f"A decision names the record {quoted(unknown.id)} of the source "
            f"{quoted(unknown.source)}, and there is no such record."
        )
    return rows
