"""Finds the phone digits that two countries hold, once some records have come and gone."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask, distinct
from mastering.engine.core.encoding import encoded
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import as_mask, owners
from mastering.engine.incremental.stored import Stored
from mastering.engine.preparing.phone_countries import (
    contested_among,
    placed_numbers,
    without_country_codes,
)


def contested_after(stored: Stored, stays: Mask, arriving: Records) -> tuple[pa.Array, Ints]:
    """Gives the contested digits, and the old rows for which that is a change."""
    old, schema = stored.prepared.records, arriving.schema
    columns = [encoded(old.values[name]) for name in schema.tagged(Tag.PHONE)]
    spellings = [each.flatten().dictionary for each in columns]
    coded = [each.filter(pc.starts_with(each, "+")) for each in spellings]
    before = without_country_codes(pa.concat_arrays([pa.array([], pa.string()), *coded])).unique()

    def holders(digits: pa.Array) -> Ints:
        rows = [np.empty(0, int)]
        for column, texts in zip(columns, spellings, strict=True):
            is_held = as_mask(pc.is_in(without_country_codes(texts), digits))
            rows.append(owners(column)[is_held[column.flatten().indices.to_numpy()]])
        found = distinct(np.concatenate(rows))
        return found[stays[found]]

    brought = placed_numbers(arriving)
    in_doubt = pa.concat_arrays([before, *brought["digits"].chunks])
    if not len(in_doubt):
        return before, np.empty(0, int)
    others = stored.originals_at(holders(in_doubt), schema.tagged(Tag.PHONE, Tag.COUNTRY))
    now = contested_among(pa.concat_tables([placed_numbers(others), brought]))
    changed = pa.array(set(before.to_pylist()) ^ set(now.to_pylist()), pa.string())
    return now, holders(changed) if len(changed) else np.empty(0, int)
