"""The stage that makes a golden record of each cluster."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from msgspec import structs

from mastering.engine.backends.dataset import Dataset, find_records
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import tables_in_order
from mastering.engine.clustering.stage import Clusters, Components
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Override
from mastering.engine.core.records import Records
from mastering.engine.preparing.prepare import IGNORED, Prepared
from mastering.engine.survivorship.entities import Entities
from mastering.engine.survivorship.golden import homes_of
from mastering.engine.survivorship.picking import NONE
from mastering.engine.survivorship.rules import Survivorship


def gather_entities(
    originals: Dataset[Records],
    prepared: Dataset[Prepared],
    clusters: Clusters,
    ids: Dataset[pa.Array],
    group_ids: Dataset[pa.Array] | None,
    rules: Survivorship,
    overrides: Sequence[Override],
) -> Partitions[Entities]:
    """Brings each partition of the clusters its records' values, less the bad ones, and ids."""
    pinned = _in_one_cluster(overrides, originals, clusters.first_of)

    def entities(
        own: Components, usable: Records, cleaned: Records, ids: pa.Array, groups: pa.Array = None
    ) -> Entities:
        values = Prepared(cleaned, IGNORED.empty_table())
        return Entities(usable, values, own.cluster_of, ids.take(own.firsts), rules, pinned, groups)

    columns = [
        prepared.join(originals, Prepared.usable),
        prepared.map(lambda own: own.records),
        ids,
    ]
    columns += [group_ids] if group_ids else []
    return zip_with(entities, clusters.components, *map(clusters.grouping.gather, columns))


def golden_records(clusters: Clusters, entities: Partitions[Entities]) -> Partitions[pa.Table]:
    """Gives them in the order of their clusters' first records."""
    keyed = clusters.components.join(
        entities, lambda own, x: (own.rows[own.firsts], x.golden_table())
    )
    return tables_in_order(keyed)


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
        for each, first in zip(overrides, homes_of(overrides, named, firsts), strict=True)
        if first != NONE
    ]
