"""Cleans only the records that arrive, and those whose values they make good or bad.

The result is what `prepare` gives for all the records.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from mastering.engine.core.arrays import Ints, Mask, distinct
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import as_mask
from mastering.engine.incremental.contested_phones import contested_after
from mastering.engine.incremental.delta import Delta
from mastering.engine.incremental.shared_values import SharedValues
from mastering.engine.incremental.stored import Stored
from mastering.engine.preparing.bad_values import MOST_SHARERS, most_holders
from mastering.engine.preparing.formats import (
    FORMAT_TAGS,
    InferredFormats,
    Spellings,
    infer_formats,
    pooled,
    spellings_in,
)
from mastering.engine.preparing.phone_countries import with_country_codes
from mastering.engine.preparing.prepare import Prepared, prepare


class Recleaned(NamedTuple):
    delta: Delta
    prepared: Prepared
    """These are all the new records, prepared."""
    originals: Records
    """These are the fresh records, as they were written."""


def refresh_cleaning(
    stored: Stored, source: str, leaving: pa.Array, table: SourceTable
) -> Recleaned | None:
    """Takes ids out of a source and adds a table. Gives None if all must be cleaned again."""
    before = stored.prepared
    old, schema = before.records, before.records.schema
    place = [each.name for each in schema.sources].index(source)
    arriving = Records.union(_with_only(schema, place), {source: table})
    arriving = replace(arriving, schema=schema, source_of=arriving.source_of + place)
    stays, span = np.ones(len(old), bool), old.source_rows[place]
    stays[span] = ~as_mask(pc.is_in(old.ids[span], leaving))
    written = _formatted_values(stored, place)
    staying = written.take(np.flatnonzero(stays[span]))
    were = _formats(schema, place, spellings_in(written))
    now = _formats(schema, place, pooled(spellings_in(staying), spellings_in(arriving)))
    if now.by_source != were.by_source:
        return None
    doubts = [*(each for each in before.date_doubts if each.source != source), *now.doubts]
    doubts.sort(key=lambda each: [x.name for x in schema.sources].index(each.source))
    # Another source's formats are settled only if some of its records are cleaned again.
    formats = InferredFormats([{} for _ in schema.sources], doubts)
    formats.by_source[place] = now.by_source[0]

    newcomers = prepare(arriving, formats=formats, shared={})
    sharing = SharedValues(stored, stays, arriving, newcomers, formats)
    contacts = [each for each in schema.cleaned if each.tag in MOST_SHARERS]
    if any(most_holders(x.tag, len(old)) != most_holders(x.tag, sharing.records) for x in contacts):
        return None
    found = dict(zip(contacts, in_threads(sharing.after, contacts), strict=True))
    contested, recoded = contested_after(stored, stays, arriving)
    again = distinct(np.concatenate([recoded, *(rows for _, rows in found.values())]))
    stays[again] = False
    for other in set(old.source_of[again].tolist()) - {place}:
        spellings = spellings_in(_formatted_values(stored, other))
        formats.by_source[other] = _formats(schema, other, spellings).by_source[0]
    others = stored.originals_at(again, [each.name for each in schema.attributes])
    originals = others.joined(arriving, others.places_of(arriving))
    shared = {attribute.name: values for attribute, (values, _) in found.items()}
    fresh = prepare(originals, formats=formats, shared=shared)
    return _spliced(before, stays, originals, with_country_codes(fresh, originals, contested))


def _with_only(schema: Schema, place: int) -> Schema:
    return structs.replace(schema, sources=(schema.sources[place],))


def _formatted_values(stored: Stored, place: int) -> Records:
    """Reads the written values from which one source's formats are inferred."""
    old = stored.prepared.records
    rows = np.arange(len(old))[old.source_rows[place]]
    return stored.originals_at(rows, old.schema.tagged(*FORMAT_TAGS))


def _formats(schema: Schema, place: int, spellings: list[Spellings]) -> InferredFormats:
    """Infers the formats of one source."""
    return infer_formats(_with_only(schema, place), [spellings[place]])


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
    delta = Delta(old, new, old_row_of, is_fresh)

    parts = [_moved(before.ignored, delta.new_row_of), _moved(fresh.ignored, fresh_rows)]
    ignored = pa.concat_tables(parts)
    attribute_of = pc.index_in(ignored["attribute"], pa.array([*new.values], pa.string()))
    order = np.lexsort([ignored["row"].to_numpy(), attribute_of.to_numpy()])
    return Recleaned(delta, Prepared(new, ignored.take(order), fresh.date_doubts), originals)


def _moved(ignored: pa.Table, new_row_of: Ints) -> pa.Table:
    rows = new_row_of[ignored["row"].to_numpy()]
    at = ignored.column_names.index("row")
    return ignored.set_column(at, "row", pa.array(rows, pa.int64())).filter(rows >= 0)
