"""Lays a file's rows over the records that they name. What the file does not speak of stays."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Mask
from mastering.engine.core.records import SourceTable
from mastering.engine.pairing.rows import places_among
from mastering.engine.reading.differences import rows_with, stacked, with_only


def overlaid(old: SourceTable, given: SourceTable, left_out: Mapping[str, Mask]) -> SourceTable:
    """Lays new rows over the stored ones.

    `old` has all the columns. `left_out` marks the given rows that do not speak of some.
    """
    old, names = rows_with(old, given.ids), old.values.column_names
    places = places_among(old.ids, given.ids)
    earlier = old.values.take(pa.array(places, mask=places < 0))
    columns = dict(zip(names, earlier.columns, strict=True))
    for name, values in zip(given.values.column_names, given.values.columns, strict=True):
        columns[name] = pc.if_else(left_out.get(name, False), earlier[name], values)
    new = SourceTable(given.ids, pa.table(columns))
    if not (lacking := [x for x in names if x in left_out or x not in given.values.column_names]):
        return new
    # A record of several rows may have more than the file gives it, with values that must stay.
    is_spare = reduce(pc.or_, (old.values[name].is_valid() for name in lacking)).to_numpy().copy()
    is_spare[places[places >= 0]] = False
    rows = np.flatnonzero(is_spare)
    spare = with_only(SourceTable(old.ids.take(rows), old.values.select(lacking).take(rows)), names)
    return stacked(new, spare)
