"""Groups identical records, where they hold enough to be surely the same."""

import numpy as np
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records
from mastering.engine.core.values import codes_of, combined_codes

_MOST_LOOKALIKES = 0.05


def leaders_of_identical(records: Records) -> Ints:
    """For each record, the first of its group.

    A record holds enough if it has half of its source's attributes, and their values are so rare
    together that chance would hardly repeat them. Sources with an exclusion take no part.
    """
    everyone = np.arange(len(records))
    codes = [
        codes_of(
            pc.if_else(pc.equal(pc.list_value_length(each), 0), None, pc.binary_join(each, "\0"))
        )
        for each in records.values.values()
    ]
    kind = combined_codes([np.zeros_like(everyone), *codes])
    firsts = np.unique(kind, return_index=True)[1]

    lookalikes = np.full(len(firsts), np.log(len(firsts)))
    filled = np.zeros(len(firsts), int)
    for each in codes:
        values = each[firsts]
        has_one = values >= 0
        others = np.bincount(values[has_one])[values[has_one]] - 1
        lookalikes[has_one] += np.log((others + 0.5) / max(has_one.sum(), 1))
        filled += has_one
    offered = np.array([len(each.feeds.keys() & records.values) for each in records.schema.sources])
    is_full = 2 * filled >= offered[records.source_of[firsts]]
    holds_enough = is_full & (lookalikes < np.log(_MOST_LOOKALIKES))
    is_grouped = holds_enough[kind] & ~records.no_pairs_within & ~records.one_per_cluster
    leaders = np.full(len(firsts), len(records))
    np.minimum.at(leaders, kind[is_grouped], everyone[is_grouped])
    return np.where(is_grouped, leaders[kind], everyone)
