"""Adds up an attribute's amounts in each cluster, and says which could not be added."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.amounts import read_amounts, sum_amounts
from mastering.engine.core.arrays import Ints
from mastering.engine.core.schema import Attribute, Tag
from mastering.engine.core.values import as_mask, gather
from mastering.engine.preparing.bad_values import is_placeholder
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import blank_to_null
from mastering.engine.survivorship.offers import Quality
from mastering.engine.survivorship.picking import Picker

UNREADABLE = "unreadable, and not in the total: "


class Totals(NamedTuple):
    """Holds each cluster's total."""

    sums: pa.Array
    counts: Ints
    """Counts each cluster's values, readable or not."""
    warnings: pa.Array


def add_up(picker: Picker, attribute: str) -> Totals:
    offers, records, clusters = picker.offers[attribute], picker.originals, picker.clusters
    is_offered = offers.every_quality > Quality.FILLER
    texts, rows = offers.every_text.filter(is_offered), offers.every_owner[is_offered]
    formats, cluster_of = picker.formats(Attribute(attribute, Tag.NUMBER)), picker.cluster_of[rows]
    by_source = [
        read_amounts(
            texts.filter(records.source_of[rows] == place), decimal_commas=x.decimal_commas
        )
        for place, x in enumerate(formats)
    ]
    amounts = pa.concat_arrays(by_source)

    unread = np.flatnonzero(as_mask(amounts.is_null()))
    says_something = as_mask(pc.match_substring_regex(texts.take(unread), r"[\pL\pN#]"))
    unread = unread[says_something & ~is_placeholder(texts.take(unread), Lookups())]
    quoted = pc.binary_join_element_wise('"', texts.take(unread), '"', "")
    listed = blank_to_null(pc.binary_join(gather(cluster_of[unread], quoted, clusters), ", "))
    warnings = pc.binary_join_element_wise(UNREADABLE, listed, "")
    sums = sum_amounts(amounts, cluster_of, clusters)
    return Totals(sums, np.bincount(cluster_of, minlength=clusters), warnings)
