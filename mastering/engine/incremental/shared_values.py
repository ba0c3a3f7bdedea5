"""Tells which values are widely shared, once some records have come and gone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from mastering.engine.core.arrays import Ints, Mask, distinct, places_within
from mastering.engine.core.encoding import encoded
from mastering.engine.core.hashes import hashes
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Attribute, Tag
from mastering.engine.core.values import as_mask, owners
from mastering.engine.incremental.stored import Stored
from mastering.engine.preparing.bad_values import MOST_SHARERS, Reason, most_holders, shared_widely
from mastering.engine.preparing.formats import InferredFormats
from mastering.engine.preparing.prepare import Prepared, sharers, sharers_spellings

_HOLDERS_A_NAME = 3


class _Holders(NamedTuple):
    """Has an entry for each value of one attribute, whether it was left out or not."""

    rows: Ints
    texts: pa.Array
    text_of: Ints
    is_good: Mask
    is_shared: Mask

    @classmethod
    def of(cls, prepared: Prepared, name: str) -> "_Holders":
        good = prepared.records.values[name]
        bad = prepared.ignored.filter(pc.field("attribute") == name)
        rows = np.concatenate([owners(good), bad["row"].to_numpy()])
        is_good, is_shared = np.arange(len(rows)) < len(rows) - len(bad), np.zeros(len(rows), bool)
        is_shared[~is_good] = as_mask(pc.equal(bad["reason"].combine_chunks(), Reason.SHARED))
        flat = encoded(good).flatten()
        texts = pa.concat_arrays([flat.dictionary, *bad["cleaned"].chunks])
        later = np.arange(len(flat.dictionary), len(texts), dtype=np.int32)
        return cls(rows, texts, np.append(flat.indices.to_numpy(), later), is_good, is_shared)

    def cleaned(self, wanted: Mask) -> pa.Array:
        return self.texts.take(self.text_of[wanted])


class SharedValues(NamedTuple):
    stored: Stored
    stays: Mask
    arriving: Records
    newcomers: Prepared
    """These are the arriving records, cleaned as if no value were widely shared."""
    formats: InferredFormats

    @property
    def records(self) -> int:
        return int(self.stays.sum()) + len(self.arriving)

    def after(self, attribute: Attribute) -> tuple[Ints, Ints]:
        """Gives the hashes of its widely shared values, and the old rows that this changes."""
        old, new = (
            _Holders.of(each, attribute.name) for each in (self.stored.prepared, self.newcomers)
        )
        stays = self.stays[old.rows]
        touched = pa.concat_arrays([old.cleaned(~stays), new.texts]).drop_null().unique()
        held, brought = (
            pc.index_in(each.texts, touched).fill_null(len(touched)).to_numpy()[each.text_of]
            for each in (old, new)
        )
        at = np.flatnonzero(stays & (held < len(touched)))
        codes = np.concatenate([held[at], brought])
        # Sharing does not matter to a value that is bad anyway, such as a placeholder.
        matters = np.concatenate([old.is_good[at] | old.is_shared[at], new.is_good])
        counts = np.bincount(codes, minlength=len(touched))
        is_crowded = (counts > most_holders(attribute.tag, self.records)) & np.isin(
            np.arange(len(counts)), codes[matters]
        )
        crowding = at[is_crowded[held[at]]]
        shared = self._shared(attribute, old.rows[crowding], held[crowding], hashes(touched))
        is_shared = np.isin(hashes(touched), shared)[held[at]]
        is_news = np.where(is_shared, old.is_good[at], old.is_shared[at])
        untouched = old.cleaned(old.is_shared & (held == len(touched))).unique()
        return np.concatenate([hashes(untouched), shared]), old.rows[at[is_news]]

    def _shared(self, attribute: Attribute, rows: Ints, codes: Ints, hash_of: Ints) -> Ints:
        """Finds which values are widely shared, of those that the old records at `rows` hold."""
        schema = self.arriving.schema
        names = [*schema.tagged(Tag.GIVEN_NAME, Tag.FULL_NAME), attribute.name]
        attributes = tuple(each for each in schema.attributes if each.name in names)
        narrow = structs.replace(schema, attributes=attributes)

        def among(few: Records) -> tuple[Ints, Ints]:
            few = replace(few, schema=narrow)
            return sharers(few, sharers_spellings(few, self.formats))[attribute]

        parts = [among(self.arriving)]
        shared: Ints = np.empty(0, np.int64)
        # A value's first holders mostly settle it, which saves reading all over the files.
        is_early = places_within(codes) < _HOLDERS_A_NAME * MOST_SHARERS[attribute.tag]
        for turn in (is_early, ~is_early):
            wanted = distinct(rows[turn & ~np.isin(hash_of[codes], shared)])
            parts.append(among(self.stored.originals_at(wanted, names)))
            values, holders = map(np.concatenate, zip(*parts, strict=True))
            shared = shared_widely(values, holders, attribute, self.records)
        return shared
