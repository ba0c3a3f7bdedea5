"""Prepares records in parts. Habits, shared values and counts of values are settled over all."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add

import numpy as np
import pyarrow as pa

from mastering.engine.comparing.census import Census
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import hashes
from mastering.engine.core.schema import Attribute
from mastering.engine.core.values import codes_of, offsets_of
from mastering.engine.preparing.bad_values import shared_widely
from mastering.engine.preparing.habits import Habits, pooled, settle_habits, spellings_in
from mastering.engine.preparing.prepare import Prepared, prepare, sharers
from mastering.engine.spread.parts import Letters, Parts, by_lot
from mastering.engine.spread.spread_records import Some, SpreadRecords

_Sharers = tuple[Attribute, Ints, Ints]


@dataclass(frozen=True)
class Cleaned:
    """Prepared records that can be compared anywhere."""

    records: SpreadRecords
    census: Census


def prepare_parts(originals: SpreadRecords) -> tuple[Parts[Prepared], Habits]:
    records, count = originals.parts.map(lambda some: some.records), originals.homes.count
    habits = settle_habits(originals.schema, reduce(pooled, records.map(spellings_in).stream()))
    letters = records.map(lambda own: _sharers_by_value(sharers(own, habits), count))
    found = letters.delivered(count).map(partial(_shared_widely, len(originals))).collect()
    names = {name for each in found for name in each}
    shared = {name: np.concatenate([x[name] for x in found if name in x]) for name in names}
    return records.map(partial(prepare, habits=habits, shared=shared)).kept(), habits


def _sharers_by_value(
    found: Mapping[Attribute, tuple[Ints, Ints]], count: int
) -> Letters[_Sharers]:
    for attribute, (values, names) in found.items():
        for place, at in by_lot(values, count):
            yield place, (attribute, values[at], names[at])


def _shared_widely(records: int, letters: list[_Sharers]) -> dict[str, Ints]:
    shared = {}
    for attribute in {each[0] for each in letters}:
        _, values, names = zip(*(each for each in letters if each[0] == attribute), strict=True)
        shared[attribute.name] = shared_widely(
            np.concatenate(values), np.concatenate(names), attribute, records
        )
    return shared


def counted(prepared: SpreadRecords) -> Cleaned:
    """Gives each value the number of times that it occurs, from which its rarity follows."""
    values, count = prepared.parts.map(_Values).kept(), prepared.homes.count

    def by_value(home: int, own: _Values) -> Letters[tuple[int, Ints, Ints]]:
        return (
            (place, (home, own.hashes[at], own.counts[at]))
            for place, at in by_lot(own.hashes, count)
        )

    def with_counts(both: tuple[Some, _Values], totals: list[Ints]) -> Some:
        some, own = both
        in_order = np.empty(len(own.hashes), np.int32)
        for (_, at), total in zip(by_lot(own.hashes, count), totals, strict=True):
            in_order[at] = total
        lists = {name: some.records.values[name] for name in own.places}
        return replace(
            some, counts={name: _like(lists[name], in_order[own.places[name]]) for name in lists}
        )

    totals = values.numbered(by_value).delivered(count).map(_totals).delivered(count)
    parts = prepared.parts.beside(values).join(totals, with_counts)
    census = reduce(add, values.map(lambda own: own.census).collect())
    return Cleaned(SpreadRecords.of(prepared.workers, parts), census)


class _Values:
    """The distinct values of a part's attributes, end to end."""

    def __init__(self, some: Some) -> None:
        index = RecordIndex(some.records)
        self.census = index.census
        self.places: dict[str, Ints] = dict.fromkeys(self.census.bulks, np.empty(0, int))
        hashed: list[Ints] = [np.empty(0, np.int64)]
        counts = hashed.copy()
        for name, column in index.columns.items():
            self.places[name] = column.codes + sum(map(len, hashed))
            hashed.append(hashes(column.values) + hashes(pa.array([name])))
            counts.append(column.counts)
        self.hashes, self.counts = np.concatenate(hashed), np.concatenate(counts).astype(np.int32)


def _totals(letters: list[tuple[int, Ints, Ints]]) -> Letters[Ints]:
    if not letters:
        return []
    homes, hashed, counts = zip(*letters, strict=True)
    codes = codes_of(pa.array(np.concatenate(hashed)))
    totals = np.bincount(codes, np.concatenate(counts)).astype(np.int32)[codes]
    return zip(homes, np.split(totals, np.cumsum([*map(len, hashed)])[:-1]), strict=True)


def _like(values: pa.ListArray, numbers: Ints) -> pa.ListArray:
    return pa.ListArray.from_arrays(offsets_of(values), numbers)
