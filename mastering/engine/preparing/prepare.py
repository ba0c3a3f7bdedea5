"""Prepares records for comparing. The original values are never changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Attribute, DateOrder, Tag
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import codes_of, gather, offsets_of, owners
from mastering.engine.preparing.bad_values import MOST_SHARERS, Reason, find_bad, shared_widely
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.date_order import DateDoubt, settle_date_orders
from mastering.engine.preparing.inferred_names import with_inferred_names
from mastering.engine.preparing.lookups import Lookups

MOST_VALUES = 25
"""Of one record's attribute. Comparing two records takes the product of their numbers."""
_SURPLUS = f"after the record's first {MOST_VALUES} values"

IGNORED = pa.schema(
    {
        "attribute": pa.string(),
        "row": pa.int64(),
        "place": pa.int64(),  # among the record's original values of the attribute
        "value": pa.string(),
        "cleaned": pa.string(),
        "reason": pa.string(),
    }
)


@dataclass(frozen=True)
class Prepared:
    records: Records
    """Holding cleaned values, of all attributes but the ignored ones."""
    ignored: pa.Table
    """The original values that count as missing, in the columns of `IGNORED`."""
    date_doubts: Sequence[DateDoubt] = ()

    def usable(self, originals: Records) -> Records:
        """The original records, less the values that count as missing."""
        values = dict(originals.values)
        for name in self.ignored["attribute"].unique().to_pylist():
            rows, texts = owners(values[name]), values[name].flatten()
            kept = np.ones(len(rows), bool)
            bad = self.ignored.filter(pc.field("attribute") == name)
            kept[offsets_of(values[name])[bad["row"].to_numpy()] + bad["place"].to_numpy()] = False
            values[name] = gather(rows[kept], texts.filter(kept), len(originals))
        return replace(originals, values=values)


class _Spellings(NamedTuple):
    """An attribute's values, with each source's distinct spellings cleaned once."""

    written: pa.Array
    cleaned: pa.Array
    rows: Ints
    spelling_of: Ints
    """For each of the values, flattened; `rows` has their records."""


def prepare(originals: Records, progress: Progress = unwatched) -> Prepared:
    orders, doubts = settle_date_orders(originals)
    attributes = originals.schema.cleaned
    names = [each for each in attributes if each.tag in (Tag.GIVEN_NAME, Tag.FULL_NAME)]
    spelled = {each.name: _spellings(originals, each, orders) for each in names}
    name_codes = _given_name_codes(list(spelled.values()), len(originals))

    def work(attribute: Attribute) -> tuple[pa.ListArray, pa.Table]:
        spellings = spelled.get(attribute.name) or _spellings(originals, attribute, orders)
        return _without_bad(originals, attribute, spellings, name_codes)

    values, ignored = {}, [IGNORED.empty_table()]
    results = in_threads(work, attributes)
    for done, attribute in enumerate(attributes):
        progress("Cleaning values", done / len(attributes))
        values[attribute.name], left_out = next(results)
        ignored.append(left_out)
    records = with_inferred_names(replace(originals, values=values))
    return Prepared(records, pa.concat_tables(ignored), doubts)


def _spellings(records: Records, attribute: Attribute, orders: list[DateOrder]) -> _Spellings:
    """Source by source, because each has its own way to write dates and amounts."""
    values, lookups = records.values[attribute.name], Lookups(records.schema.lookups)
    written: list[pa.Array] = []
    cleaned, spelling_of = [], []
    for rows, order in zip(records.source_rows, orders, strict=True):
        encoded = values[rows].flatten().dictionary_encode()
        spelling_of.append(encoded.indices.to_numpy() + sum(map(len, written)))
        written.append(encoded.dictionary)
        cleaned.append(clean(encoded.dictionary, attribute.tag, lookups, order))
    return _Spellings(
        pa.concat_arrays(written),
        pa.concat_arrays(cleaned),
        owners(values),
        np.concatenate(spelling_of),
    )


def _given_name_codes(names: list[_Spellings], size: int) -> Ints:
    """A number for the first word of each record's name, or -1."""
    spelled = pa.concat_arrays([pa.array([], pa.string()), *(each.cleaned for each in names)])
    codes = codes_of(pc.replace_substring_regex(spelled, " .*", ""))
    given, start = np.full(size, -1, np.int32), 0
    for each in names:
        found = codes[start + each.spelling_of]
        at = np.flatnonzero((found >= 0) & (given[each.rows] < 0))
        at = at[np.diff(each.rows[at], prepend=-1) > 0]
        given[each.rows[at]] = found[at]
        start += len(each.cleaned)
    return given


def _without_bad(
    records: Records, attribute: Attribute, spellings: _Spellings, name_codes: Ints
) -> tuple[pa.ListArray, pa.Table]:
    written, cleaned, rows, spelling_of = spellings
    shared = np.zeros(len(cleaned), bool)
    if most := MOST_SHARERS.get(attribute.tag):
        codes = codes_of(cleaned)
        shared = np.isin(codes, shared_widely(codes[spelling_of], name_codes[rows], most))
    bad = find_bad(written, cleaned, attribute, records.schema, shared)
    applies = np.array([bad[reason] for reason in Reason])
    is_bad = np.logical_or.reduce(applies)[spelling_of]
    is_surplus = _is_surplus(rows, ~is_bad)
    is_bad |= is_surplus
    places = np.flatnonzero(is_bad)
    left_out = spelling_of[places]
    reasons = np.where(is_surplus[places], len(Reason), applies[:, left_out].argmax(axis=0))
    columns = [
        pa.repeat(attribute.name, len(places)),
        rows[places],
        places - np.searchsorted(rows, rows[places]),
        written.take(left_out),
        cleaned.take(left_out),
        pa.array([*map(str, Reason), _SURPLUS]).take(reasons),
    ]
    kept = gather(rows[~is_bad], cleaned.take(spelling_of[~is_bad]), len(records))
    return kept, pa.table(columns, schema=IGNORED)


def _is_surplus(rows: Ints, is_good: Mask) -> Mask:
    good = np.flatnonzero(is_good)
    is_surplus = np.zeros(len(rows), bool)
    is_surplus[good[MOST_VALUES:]] = rows[good[MOST_VALUES:]] == rows[good[:-MOST_VALUES]]
    return is_surplus
