"""Cleans only the records that arrive, and those whose values they make good or bad.

The result is what `prepare` gives for all the records.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from mastering.engine.core.arrays import Ints, Mask, distinct
from mastering.engine.core.hashes import hashes
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import DATE_TAGS, Attribute, Schema, Tag
from mastering.engine.core.threads import both, in_threads
from mastering.engine.core.values import as_mask, owners
from mastering.engine.preparing.bad_values import MOST_SHARERS, Reason, shared_widely
from mastering.engine.preparing.habits import Habits, pooled, settle_habits, spellings_in
from mastering.engine.preparing.prepare import Prepared, prepare, sharers
from mastering.engine.refreshing.carried import Carried


class Stored(Protocol):
    """The old records. Reading all the originals would take long."""

    @property
    def schema(self) -> Schema: ...

    def prepared(self) -> Prepared: ...

    def originals(
        self, rows: Ints | None = None, attributes: Collection[str] | None = None
    ) -> Records: ...


class Recleaned(NamedTuple):
    carried: Carried
    prepared: Prepared
    """Of all the new records."""
    originals: Records
    """Of the fresh ones."""


def clean_again(
    stored: Stored, source: str, leaving: pa.Array, table: SourceTable
) -> Recleaned | None:
    """Some ids leave a source, and a table arrives. None if that changes how its dates are read."""
    schema = stored.schema
    place = [each.name for each in schema.sources].index(source)
    arriving = Records.union(_with_only(schema, place), {source: table})
    arriving = replace(arriving, schema=schema, source_of=arriving.source_of + place)
    settled, before = both(
        lambda: _unchanged_habits(stored, leaving, arriving, place), stored.prepared
    )
    habits, stays = settled
    if habits is None:
        return None

    newcomers = prepare(arriving, habits=habits, shared={})
    sharing = _Sharing(stored, before, stays, arriving, newcomers, habits)
    contacts = [each for each in schema.cleaned if each.tag in MOST_SHARERS]
    found = dict(zip(contacts, in_threads(sharing.after, contacts), strict=True))
    again = distinct(np.concatenate([np.empty(0, int), *(rows for _, rows in found.values())]))
    stays[again] = False
    others = stored.originals(again)
    originals = others.joined(arriving, others.places_of(arriving))
    shared = {attribute.name: values for attribute, (values, _) in found.items()}
    return _spliced(before, stays, originals, prepare(originals, habits=habits, shared=shared))


def _with_only(schema: Schema, place: int) -> Schema:
    return structs.replace(schema, sources=(schema.sources[place],))


def _unchanged_habits(
    stored: Stored, leaving: pa.Array, arriving: Records, place: int
) -> tuple[Habits | None, Mask]:
    """And whether each old record stays."""
    schema = stored.schema
    old = stored.originals(None, schema.tagged(*DATE_TAGS, Tag.NUMBER))
    spellings, span, stays = spellings_in(old), old.source_rows[place], np.ones(len(old), bool)
    stays[span] = ~as_mask(pc.is_in(old.ids[span], leaving))
    (were,) = settle_habits(_with_only(schema, place), [spellings[place]]).by_source
    staying = spellings_in(old.take(span.start + np.flatnonzero(stays[span])))
    spellings[place] = pooled(staying, spellings_in(arriving))[place]
    habits = settle_habits(schema, spellings)
    return habits if habits.by_source[place] == were else None, stays


class _Holders(NamedTuple):
    """An entry for each value of one attribute, whether it was left out or not."""

    rows: Ints
    cleaned: pa.Array
    is_good: Mask
    is_shared: Mask

    @classmethod
    def of(cls, prepared: Prepared, name: str) -> "_Holders":
        good = prepared.records.values[name]
        bad = prepared.ignored.filter(pc.field("attribute") == name)
        rows = np.concatenate([owners(good), bad["row"].to_numpy()])
        is_good, is_shared = np.arange(len(rows)) < len(rows) - len(bad), np.zeros(len(rows), bool)
        is_shared[~is_good] = as_mask(pc.equal(bad["reason"].combine_chunks(), Reason.SHARED))
        cleaned = pa.concat_arrays([good.flatten(), *bad["cleaned"].chunks])
        return cls(rows, cleaned, is_good, is_shared)


class _Sharing(NamedTuple):
    stored: Stored
    before: Prepared
    stays: Mask
    arriving: Records
    newcomers: Prepared
    """The arriving, cleaned as if no value were widely shared."""
    habits: Habits

    def after(self, attribute: Attribute) -> tuple[Ints, Ints]:
        """The hashes of its widely shared values, and the old rows for which that is news."""
        old, new = (_Holders.of(each, attribute.name) for each in (self.before, self.newcomers))
        stays = self.stays[old.rows]
        touched = pa.concat_arrays([old.cleaned.filter(~stays), new.cleaned]).drop_null().unique()
        held, brought = (
            pc.index_in(each.cleaned, touched).fill_null(len(touched)).to_numpy()
            for each in (old, new)
        )
        at = np.flatnonzero(stays & (held < len(touched)))
        codes = np.concatenate([held[at], brought])
        # Sharing does not matter to a value that is bad anyway, such as a placeholder.
        matters = np.concatenate([old.is_good[at] | old.is_shared[at], new.is_good])
        counts = np.bincount(codes, minlength=len(touched))
        is_crowded = (counts > MOST_SHARERS[attribute.tag]) & np.isin(
            np.arange(len(counts)), codes[matters]
        )
        shared = self._shared_among(attribute, distinct(old.rows[at[is_crowded[held[at]]]]))
        is_shared = np.isin(hashes(touched), shared)[held[at]]
        is_news = np.where(is_shared, old.is_good[at], old.is_shared[at])
        untouched = old.cleaned.filter(old.is_shared & (held == len(touched))).unique()
        return np.concatenate([hashes(untouched), shared]), old.rows[at[is_news]]

    def _shared_among(self, attribute: Attribute, rows: Ints) -> Ints:
        """Among the old records at these rows, and the arriving."""
        schema = self.arriving.schema
        names = [*schema.tagged(Tag.GIVEN_NAME, Tag.FULL_NAME), attribute.name]
        attributes = tuple(each for each in schema.attributes if each.name in names)
        narrow = structs.replace(schema, attributes=attributes)
        parts = (
            sharers(replace(each, schema=narrow), self.habits)[attribute]
            for each in (self.stored.originals(rows, names), self.arriving)
        )
        values, names_of = map(np.concatenate, zip(*parts, strict=True))
        return shared_widely(values, names_of, attribute)


def _spliced(before: Prepared, stays: Mask, originals: Records, fresh: Prepared) -> Recleaned:
    old, more = before.records, fresh.records
    places = old.places_of(more)
    new = old.joined(more, places, stays)
    fresh_rows = np.append(0, np.cumsum(stays))[places] + np.arange(len(more))
    is_fresh, old_row_of = np.zeros(len(new), bool), np.empty(len(new), np.int64)
    is_fresh[fresh_rows] = True
    old_row_of[~is_fresh] = np.flatnonzero(stays)
    at = places.clip(max=len(old) - 1)
    is_known = as_mask(pc.equal(old.ids.take(at), more.ids)) & (old.source_of[at] == more.source_of)
    old_row_of[fresh_rows] = np.where(is_known, at, -1)
    carried = Carried(old, new, old_row_of, is_fresh)

    parts = [_moved(before.ignored, carried.new_row_of), _moved(fresh.ignored, fresh_rows)]
    ignored = pa.concat_tables(parts)
    attribute_of = pc.index_in(ignored["attribute"], pa.array([*new.values], pa.string()))
    order = np.lexsort([ignored["row"].to_numpy(), attribute_of.to_numpy()])
    return Recleaned(carried, Prepared(new, ignored.take(order), fresh.date_doubts), originals)


def _moved(ignored: pa.Table, new_row_of: Ints) -> pa.Table:
    rows = new_row_of[ignored["row"].to_numpy()]
    at = ignored.column_names.index("row")
    return ignored.set_column(at, "row", pa.array(rows)).filter(rows >= 0)
