"""Makes a golden record of each cluster, on any backend."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from msgspec import structs

from mastering.engine.backends.dataset import Dataset, find_records
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.clustering.stage import Clusters, Components
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Override
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.core.values import owners
from mastering.engine.preparing.prepare import IGNORED, Prepared
from mastering.engine.survivorship.entities import Entities
from mastering.engine.survivorship.formats import formats_of_all
from mastering.engine.survivorship.golden import overridden_clusters
from mastering.engine.survivorship.meanings import dates_of_change
from mastering.engine.survivorship.picking import NONE
from mastering.engine.survivorship.rules import Action, Survivorship


def gather_entities(
    originals: Dataset[Records],
    prepared: Dataset[Prepared],
    clusters: Clusters,
    ids: Dataset[pa.Array],
    group_ids: Dataset[pa.Array] | None,
    rules: Survivorship,
    overrides: Sequence[Override],
    also_ordered: Iterable[str] = (),
) -> Partitions[Entities]:
    """Brings each partition of the clusters its records' values and ids.

    `also_ordered` names the attributes by which others than these rules will pick records.
    """
    formats = None
    if clusters.grouping.count > 1:
        formats = formats_of_all(originals, [*_ordered(rules, originals.schema), *also_ordered])
    pinned = _in_one_cluster(overrides, originals, clusters.first_of)

    def entities(
        own: Components,
        written: Records,
        cleaned: Records,
        ignored: pa.ListArray,
        ids: pa.Array,
        groups: pa.Array = None,
    ) -> Entities:
        values, ids = Prepared(cleaned, _as_table(ignored)), ids.take(own.firsts)
        return Entities(written, values, own.cluster_of, ids, rules, pinned, groups, formats)

    columns = [originals, prepared.map(lambda own: own.records), prepared.map(_ignored_lists), ids]
    columns += [group_ids] if group_ids else []
    return zip_with(entities, clusters.components, *map(clusters.grouping.gather, columns))


def _ordered(rules: Survivorship, schema: Schema) -> list[str]:
    """Gives the attributes whose values the rules may read as dates or amounts."""
    picks = [*rules.base_rules, *(rule.pick for rule in rules.column_rules if rule.pick)]
    sums = [x for rule in rules.column_rules if rule.action is Action.SUM for x in rule.attributes]
    named = [*(pick.attribute for pick in picks), *sums, rules.newest_by]
    return [*named, *schema.tagged(Tag.TOTAL), *dates_of_change(schema)]


def _ignored_lists(prepared: Prepared) -> pa.ListArray:
    """Gives each record its rows of the bad values, so that they can travel with it."""
    ignored = prepared.ignored.sort_by("row")
    offsets = np.searchsorted(ignored["row"].to_numpy(), np.arange(len(prepared.records) + 1))
    rows = pa.StructArray.from_arrays([x.combine_chunks() for x in ignored.columns], fields=IGNORED)
    return pa.ListArray.from_arrays(offsets, rows)


def _as_table(ignored: pa.ListArray) -> pa.Table:
    table = pa.Table.from_struct_array(ignored.flatten())
    return table.set_column(IGNORED.names.index("row"), "row", [owners(ignored)])


def _in_one_cluster(
    overrides: Sequence[Override], records: Dataset[Records], first_of: Dataset[Ints]
) -> list[Override]:
    """Puts each on one record of its cluster, or other partitions would apply it too."""
    rows, named = find_records(records, [ref for each in overrides for ref in each.records])
    if not len(rows):
        return []
    firsts = first_of.gather(rows)
    return [
        structs.replace(each, records=(named.ref(int(np.argmax(firsts == first))),))
        for each, first in zip(
            overrides, overridden_clusters(overrides, named, firsts), strict=True
        )
        if first != NONE
    ]
