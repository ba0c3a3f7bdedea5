"""Decides which record survives in each source, and which of its values change.

A system can merge only its own records. So an entity that spans sources has a survivor in each.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.amounts import read_amounts
from mastering.engine.core.arrays import Ints, Mask, renumber
from mastering.engine.core.pairs import directed_keys
from mastering.engine.core.records import RecordRef
from mastering.engine.core.schema import DATE_TAGS, Attribute, Tag
from mastering.engine.core.values import as_mask
from mastering.engine.load_back.flags import FlagSpellings, respelt_flags
from mastering.engine.merge_list.keepers import choose_keepers
from mastering.engine.merge_list.rules import Criterion
from mastering.engine.preparing.dates import in_iso
from mastering.engine.survivorship.entities import Entities
from mastering.engine.survivorship.flags import FLAG_RULES
from mastering.engine.survivorship.golden import OVERRIDDEN
from mastering.engine.survivorship.offers import Quality

_NO_CHANGE = pa.scalar(None, pa.string())


def new_value_column(attribute: str) -> str:
    return f"new {attribute}"


def as_listed(entities: Entities, suppressed: pa.Table) -> Entities:
    """Parts from its cluster each record that the merge list leaves off."""

    def rows_named(prefix: str) -> Ints:
        names = (suppressed[f"{prefix}{each}"].to_pylist() for each in RecordRef._fields)
        return entities.originals.rows_of([*map(RecordRef, *names)])

    rows, others = rows_named(""), rows_named("related_")
    before = np.append(entities.cluster_of, -1)
    left_off = rows[(rows >= 0) & (before[rows] == before[others])]
    after = before[:-1].astype(np.int64)
    after[left_off] = len(entities.ids) + np.arange(len(left_off))
    cluster_of = renumber(after)
    firsts = np.unique(cluster_of, return_index=True)[1]
    return replace(entities, cluster_of=cluster_of, ids=entities.ids.take(before[firsts]))


class Survivors:
    def __init__(self, entities: Entities, criteria: Sequence[Criterion]) -> None:
        self._entities, self._records = entities, entities.originals
        source_of = self._records.source_of
        self._by_source = entities
        """These are the entities, cut along the sources.

        Only its clusters and golden values are used.
        """
        self._survivor_of = keeper_of = choose_keepers(entities.picker, criteria).keeper_of
        cluster_of = renumber(directed_keys(entities.cluster_of, source_of))
        if cluster_of.max(initial=-1) >= len(entities.ids):  # Some entity spans sources.
            self._by_source = replace(entities, cluster_of=cluster_of, overrides=())
            own_keeper_of = choose_keepers(self._by_source.picker, criteria).keeper_of
            is_elsewhere = source_of[keeper_of] != source_of
            self._survivor_of = np.where(is_elsewhere, own_keeper_of, keeper_of)

    def names(self) -> pa.Table:
        """Gives each record its `survivor_id` and its `entity_id`."""
        survivor_ids = self._records.ids.take(self._survivor_of)
        entity_ids = self._entities.ids.take(self._entities.cluster_of)
        return pa.table({"survivor_id": survivor_ids, "entity_id": entity_ids})

    def outcomes(self, flags: FlagSpellings) -> pa.Table:
        """Adds to the names each attribute's new value: null for no change, and "" for none."""
        table = self.names()
        rows = np.flatnonzero(self._survivor_of == np.arange(len(table)))
        places = pc.index_in(pa.array(np.arange(len(table))), pa.array(rows))
        for each in self._entities.prepared.records.schema.attributes:
            values = self._new_values(each.name, each.tag, rows, flags)
            table = table.append_column(new_value_column(each.name), values.take(places))
        return table

    def _new_values(self, name: str, tag: Tag, rows: Ints, flags: FlagSpellings) -> pa.Array:
        whole, own = self._entities, self._by_source
        golden, own_golden = whole.golden.columns[name], own.golden.columns[name]
        entity, part = whole.cluster_of[rows], own.cluster_of[rows]
        size, own_size = np.bincount(whole.cluster_of)[entity], np.bincount(own.cluster_of)[part]
        is_overridden = golden.reasons[entity] == whole.golden.reasons.index(OVERRIDDEN)
        values, donors = golden.values.take(entity), golden.donors[entity]

        if is_summed := name in whole.rules.totals(self._records.schema):
            # Each system keeps its own money, or the systems together would hold it twice.
            is_own = own_size < size
        elif tag is Tag.IGNORE:  # such as when the row was made, which is each system's own
            is_own = (own_size < size) & ~is_overridden
        else:
            is_foreign = (donors >= 0) & ~self._share_a_source(donors, rows)
            # What other rows say of an employer does not change it in its own system.
            is_hearsay = self._records.is_party[donors]
            is_own = is_foreign & (is_hearsay | self._agree(name, donors, own_golden.donors[part]))
            values = pc.if_else(is_foreign, self._respelt(name, tag, donors, rows, flags), values)
        values = pc.if_else(is_own, own_golden.values.take(part), values)
        donors = np.where(is_own, own_golden.donors[part], donors)
        if is_summed:
            formats = whole.picker.formats(Attribute(name, Tag.NUMBER))
            has_commas = np.array([x.decimal_commas for x in formats])[
                self._records.source_of[rows]
            ]
            is_plain = (donors < 0) & (is_own | ~is_overridden)
            values = pc.if_else(
                has_commas & is_plain, pc.replace_substring(values, ".", ","), values
            )

        has_value = whole.picker.offers[name].quality[rows] > Quality.FILLER
        is_merged = np.where(is_own, own_size, size) > 1
        changes = is_merged & (donors != rows) & (as_mask(values.is_valid()) | has_value)
        return pc.if_else(changes | is_overridden & ~is_own, values.fill_null(""), _NO_CHANGE)

    def _share_a_source(self, left: Ints, right: Ints) -> Mask:
        same: Mask = self._records.source_of[left] == self._records.source_of[right]
        return same

    def _agree(self, name: str, left: Ints, right: Ints) -> Mask:
        offers = self._entities.picker.offers[name]
        return as_mask(pc.equal(offers.cleaned(left), offers.cleaned(right)))

    def _respelt(
        self, name: str, tag: Tag, donors: Ints, rows: Ints, flags: FlagSpellings
    ) -> pa.Array:
        """Gives other sources' values in a form that the survivor's system cannot misread."""
        offers = self._entities.picker.offers[name]
        written = offers.texts(donors)
        if tag in FLAG_RULES:
            return respelt_flags(written, name, tag, self._records.source_of[rows], flags)
        if tag in DATE_TAGS:
            return pc.coalesce(in_iso(offers.cleaned(donors)), written)
        if tag is Tag.NUMBER:
            return pc.coalesce(read_amounts(offers.cleaned(donors)), written)
        return written
