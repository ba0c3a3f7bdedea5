"""Finds the rows whose id is missing or repeated."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.values import codes_of
from mastering.engine.reading import limits
from mastering.engine.reading.findings import REPEATS_AN_ID, SetAside, counted, listed
from mastering.engine.reading.table import TextTable


@dataclass(frozen=True)
class IdFaults:
    table: TextTable
    column: str
    unit: str
    missing: Ints
    repeats: Ints
    """These are the rows whose id an earlier row has."""
    firsts: Ints
    """Each of `repeats` has the first row with its id here."""

    def about_missing(self) -> str:
        where = listed(self.unit, self.table.lines[self.missing].tolist())
        count = counted(len(self.missing), "row")
        return f"The id column {quoted(self.column)} is empty in {count}: {where}."

    def about_repeats(self) -> str:
        lines = self.table.lines
        key = self.table.values[self.column][self.firsts[0]].as_py()
        return (
            f"An earlier row's id is repeated in {counted(len(self.repeats), 'row')}: "
            f"{listed(self.unit, lines[self.repeats].tolist())}. "
            f"The first is {quoted(key)}, as on {self.unit} {lines[self.firsts[0]]}."
        )

    def set_aside(self, *, with_repeats: bool) -> list[SetAside]:
        if len(self.missing) + with_repeats * len(self.repeats) > limits.MAX_SET_ASIDE_ROWS:
            raise InputError(
                f"More than {limits.MAX_SET_ASIDE_ROWS:,} rows have a missing or repeated "
                f"{quoted(self.column)}, too many to set aside. Check that it is the id column."
            )
        reasons = dict.fromkeys(self.missing.tolist(), "has no id")
        if with_repeats:
            for row, first in zip(self.repeats.tolist(), self.firsts, strict=True):
                reasons[row] = f"{REPEATS_AN_ID} {self.unit} {self.table.lines[first]}"
        records = self.table.values.take(np.fromiter(reasons, np.int64)).to_pylist()
        return [
            SetAside(
                int(self.table.lines[row]),
                reason,
                [record.get(name) or "" for name in self.table.header],
            )
            for (row, reason), record in zip(reasons.items(), records, strict=True)
        ]


def find_id_faults(table: TextTable, column: str, unit: str) -> IdFaults:
    ids = table.values[column]
    too_long = pc.index(pc.greater(pc.utf8_length(ids), limits.MAX_ID_CHARACTERS), True).as_py()
    if too_long >= 0:
        raise InputError(
            f"{unit.capitalize()} {table.lines[too_long]:,} has an id of more than "
            f"{limits.MAX_ID_CHARACTERS} characters. Check that {quoted(column)} is the id column."
        )
    # Codes count up in order of first appearance, so a new id is a new highest code.
    codes = codes_of(ids.combine_chunks())
    is_first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
    repeats = np.flatnonzero(~is_first & (codes >= 0))
    firsts = np.flatnonzero(is_first)[codes[repeats]]
    return IdFaults(table, column, unit, np.flatnonzero(codes < 0), repeats, firsts)
