"""How a source's new table differs from its old one. Both have the same columns."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.records import SourceTable
from mastering.engine.core.values import as_mask, codes_of

_MOST_SHARERS = 20


class Differences(NamedTuple):
    """Each has the ids of some records."""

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
    """One text for each row, whatever the order of the columns."""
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


def ids_by_content(old: SourceTable, new: pa.Table, last: int, *, find_edits: bool) -> pa.Array:
    """For rows that have no ids: an earlier row's where they are the same, or numbers after `last`.

    With `find_edits`, a row that has gone also lends its id to a new one that shares most values.
    """
    codes = codes_of(pa.concat_arrays([row_texts(old.values), row_texts(new)]))
    before, after = (directed_keys(x, _repeats(x)) for x in np.split(codes, [len(old)]))
    places = pc.index_in(pa.array(after), pa.array(before)).fill_null(-1).to_numpy().copy()
    if find_edits:
        gone, fresh = np.flatnonzero(~np.isin(before, after)), np.flatnonzero(places < 0)
        for was, now in _edits(old.values.take(gone), new.take(fresh)):
            places[fresh[now]] = gone[was]
    ids = old.ids.take(pa.array(places, mask=places < 0))
    numbers = pa.array(last + 1 + np.arange(ids.null_count)).cast(pa.string())
    return pc.replace_with_mask(ids, ids.is_null(), numbers)


def _repeats(codes: Ints) -> Ints:
    """For each code, how often it came before."""
    order, repeats = np.argsort(codes, kind="stable"), np.empty(len(codes), np.int64)
    repeats[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return repeats


def _edits(old: pa.Table, new: pa.Table) -> list[tuple[int, int]]:
    """Rows of each, the most alike first. They must share a value that few others have."""
    columns = [
        np.split(codes_of(pa.concat_arrays([*old[name].chunks, *new[name].chunks])), [len(old)])
        for name in (old.column_names if len(old) and len(new) else ())
    ]
    keys: list[Ints] = [np.empty(0, np.int64)]
    for before, after in columns:
        counts = np.bincount(np.concatenate([before, after]) + 1)
        is_rare = (before >= 0) & (counts[before + 1] <= _MOST_SHARERS)
        rare = pa.table({"code": before[is_rare], "old": np.flatnonzero(is_rare)})
        met = rare.join(
            pa.table({"code": after, "new": np.arange(len(new))}), "code", None, "inner"
        )
        keys.append(directed_keys(met["old"].to_numpy(), met["new"].to_numpy()))
    was, now = split_keys(np.unique(np.concatenate(keys)))
    same, filled = np.zeros((2, len(was)), int)
    for before, after in columns:
        same += (before[was] == after[now]) & (before[was] >= 0)
        filled += (before[was] >= 0) & (after[now] >= 0)
    order = np.argsort(-same, kind="stable")
    order = order[2 * same[order] > filled[order]]
    lent: dict[int, int] = {}
    taken: set[int] = set()
    for one, other in zip(was[order].tolist(), now[order].tolist(), strict=True):
        if one not in lent and other not in taken:
            lent[one] = other
            taken.add(other)
    return [*lent.items()]


def rows_with(table: SourceTable, ids: pa.Array, *, invert: bool = False) -> SourceTable:
    kept = as_mask(pc.is_in(table.ids, ids)) != invert
    return SourceTable(table.ids.filter(kept), table.values.filter(kept))
