"""Gives the written values that equality rules compare. A bad value satisfies no rule."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Mask
from mastering.engine.core.pairs import directed_keys
from mastering.engine.core.records import Records, SourceTable, column_values
from mastering.engine.core.schema import CARRIED_TAGS
from mastering.engine.core.values import codes_of, gather, offsets_of, owners
from mastering.engine.preparing.bad_values import is_placeholder
from mastering.engine.preparing.lookups import Lookups


def good_attribute_values(usable: Records, attribute: str) -> pa.ListArray:
    """Gives an attribute's values that rules may compare.

    `usable` has the original values, less those that cleaning found bad.
    """
    values = usable.values[attribute]
    if usable.schema.tag_of(attribute) not in CARRIED_TAGS:
        return values
    return _only(values, ~_are_placeholders(values, usable))


def good_column_values(
    usable: Records, column: str, tables: Callable[[], Mapping[str, SourceTable]]
) -> pa.ListArray:
    values, parts = column_values(usable, column, tables), []
    for source, rows in zip(usable.schema.sources, usable.source_rows, strict=True):
        own = values[rows]
        if fed := next((x for x, feed in source.feeds.items() if column in feed.columns), None):
            feed, good = source.feeds[fed], good_attribute_values(usable, fed)[rows]
            if len(feed.columns) == 1:
                own = good
            elif feed.joined:
                # Cleaning has judged only the whole of which this is a part.
                is_whole_good = np.diff(offsets_of(good))[owners(own)] > 0
                own = _only(own, is_whole_good & ~_are_placeholders(own, usable))
            else:
                own = _only(own, _are_among(own, good))
        parts.append(own.cast(values.type))
    return pa.concat_arrays(parts)


def _are_placeholders(values: pa.ListArray, records: Records) -> Mask:
    return is_placeholder(values.flatten(), Lookups(records.schema.lookups))


def _are_among(values: pa.ListArray, others: pa.ListArray) -> Mask:
    """Tells whether the same record has each value among the others."""
    texts = values.flatten()
    codes = codes_of(pa.concat_arrays([texts, others.flatten()]))
    ours, theirs = np.split(codes, [len(texts)])
    return np.isin(directed_keys(owners(values), ours), directed_keys(owners(others), theirs))


def _only(values: pa.ListArray, kept: Mask) -> pa.ListArray:
    return gather(owners(values)[kept], values.flatten().filter(kept), len(values))
