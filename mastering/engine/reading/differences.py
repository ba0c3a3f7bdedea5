"""Tells how a source's new table differs from its old one. Both have the same columns."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.records import SourceTable
from mastering.engine.core.values import as_mask


class Differences(NamedTuple):
    """Holds the ids of the records that differ, for each way to differ."""

    added: pa.Array
    changed: pa.Array
    missing: pa.Array


def differences(old: SourceTable, new: SourceTable) -> Differences:
    (old_ids, before), (new_ids, after) = _record_texts(old), _record_texts(new)
    places = pc.index_in(new_ids, old_ids)
    return Differences(
        added=new_ids.filter(places.is_null()),
        changed=new_ids.filter(pc.not_equal(after, before.take(places))),
        missing=old_ids.filter(pc.invert(pc.is_in(old_ids, new_ids))),
    )


def row_texts(values: pa.Table) -> pa.Array:
    """Gives each row one text, whatever the order of the columns."""
    columns = (values[name].combine_chunks().fill_null("") for name in sorted(values.column_names))
    return pc.binary_join_element_wise(*(x.cast(pa.large_binary()) for x in columns), _large(b"\0"))


def _large(separator: bytes) -> pa.Scalar:
    return pa.scalar(separator, pa.large_binary())


def _record_texts(table: SourceTable) -> tuple[pa.Array, pa.Array]:
    texts = row_texts(table.values)
    if pc.count_distinct(table.ids).as_py() == len(table):
        return table.ids, texts
    rows = pa.table({"id": table.ids, "text": texts}).sort_by("text")
    lists = rows.group_by("id", use_threads=False).aggregate([("text", "list")])
    joined = pc.binary_join(lists["text_list"].combine_chunks(), _large(b"\0\0"))
    return lists["id"].combine_chunks(), joined


def rows_with(table: SourceTable, ids: pa.Array, *, invert: bool = False) -> SourceTable:
    kept = as_mask(pc.is_in(table.ids, ids)) != invert
    return SourceTable(table.ids.filter(kept), table.values.filter(kept))


def with_only(table: SourceTable, columns: Sequence[str]) -> SourceTable:
    """Gives the table just these columns. Those that it lacks are empty."""
    has, blank = table.values.column_names, pa.nulls(len(table), pa.string())
    return SourceTable(
        table.ids, pa.table({x: table.values[x] if x in has else blank for x in columns})
    )


def stacked(top: SourceTable, bottom: SourceTable) -> SourceTable:
    ids = pa.concat_arrays([top.ids, bottom.ids])
    return SourceTable(ids, pa.concat_tables([top.values, bottom.values]))
