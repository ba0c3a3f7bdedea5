"""Links records in parts that an equality rule or a key makes the same."""

from collections.abc import Callable, Sequence
from functools import partial, reduce

import numpy as np
import pyarrow as pa

from mastering.engine.blocking.hashed_keys import Entries, chained, hashed_values
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.values import codes_of
from mastering.engine.rules.names import Condition, Field
from mastering.engine.spread.parts import Letters, Parts, by_lot
from mastering.engine.spread.spread_records import Homes, SpreadRecords

ValuesOf = Callable[[Field], pa.ListArray]


def equal_records(
    values: Parts[ValuesOf], homes: Homes, conditions: Sequence[Condition]
) -> Parts[Pairs]:
    """Those that meet any of the conditions. `values` has each home's."""

    def by_hash(home: int, values_of: ValuesOf) -> Letters[Entries]:
        found = map(partial(_entries, values_of), conditions, range(len(conditions)))
        rows, keys = Entries.joined(found)
        rows = rows + homes.edges[home]
        return ((place, Entries(rows[at], keys[at])) for place, at in by_lot(keys, homes.count))

    return values.numbered(by_hash).delivered(homes.count).map(_stars).kept()


def equal_values(records: SpreadRecords, keys: Sequence[Sequence[str]]) -> Parts[Pairs]:
    """Those that agree on all the attributes of any key."""
    conditions = [tuple(frozenset([Field(name, is_column=False)]) for name in key) for key in keys]
    values = records.parts.map(lambda some: lambda field: some.records.values[field.name])
    return equal_records(values, records.homes, conditions)


def _entries(values_of: ValuesOf, condition: Condition, number: int) -> Entries:
    in_order = sorted(map(sorted, set(condition)))
    blocks = reduce(chained, (hashed_values([*map(values_of, fields)]) for fields in in_order))
    return Entries(blocks.rows, blocks.codes + number)


def _stars(letters: list[Entries]) -> Pairs:
    """Each record with the first that has its key, which makes the components quick to find."""
    rows, keys = Entries.joined(letters)
    codes = codes_of(pa.array(keys))
    firsts = np.full(len(rows), np.iinfo(np.int64).max)
    np.minimum.at(firsts, codes, rows)
    is_later = rows > firsts[codes]
    return Pairs.of(firsts[codes[is_later]], rows[is_later])
