"""Gives each cluster its id: one that its records had before, or a new one.

Clusters contend for an id only if their records held it. So those that earlier ids connect are
brought together, and each partition then assigns its ids as it would among all the records.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.components import Grouping, links_to
from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import zip_with
from mastering.engine.backends.shuffles import links_between_equal
from mastering.engine.core.arrays import Ints, Mask, renumber
from mastering.engine.core.hashes import hashes
from mastering.engine.core.keys import Entries
from mastering.engine.core.values import as_mask
from mastering.engine.identity.entity_ids import ENTITY, claimed, inherited_ids, minted_ids


def identify(
    first_of: Dataset[Ints],
    claims: Sequence[Dataset[pa.Array]] = (),
    minted: int = 0,
    letter: str = ENTITY,
) -> tuple[Dataset[pa.Array], int]:
    """Gives each record its cluster's id, and the highest number minted so far.

    New ids follow `minted`, in the order of their clusters' first records.
    """
    kept = _inherited(first_of, claims)
    numbers, minted = number_clusters(
        first_of, minted, kept.map(lambda own: as_mask(own.is_null()))
    )

    def completed(old: pa.Array, new: Ints) -> pa.Array:
        return pc.coalesce(old, minted_ids(pa.array(new, mask=as_mask(old.is_valid())), letter))

    return kept.join(numbers, completed).persist(), minted


def number_clusters(
    first_of: Dataset[Ints], last: int = -1, only: Dataset[Mask] | None = None
) -> tuple[Dataset[Ints], int]:
    """Numbers each record's cluster, from after `last`, and also gives the last number used.

    `only` tells whether each record's cluster counts. The others' numbers mean nothing.
    """
    is_first = first_of.map_with_rows(np.equal)
    is_first = is_first.join(only, np.logical_and) if only else is_first
    before = np.cumsum([last, *is_first.partitions.map(np.count_nonzero).collect()])
    numbers = is_first.partitions.map_indexed(lambda index, own: before[index] + np.cumsum(own))
    return first_of.beside(first_of.beside(numbers).look_up(first_of.partitions)), int(before[-1])


def _inherited(first_of: Dataset[Ints], claims: Sequence[Dataset[pa.Array]]) -> Dataset[pa.Array]:
    if not claims:
        return first_of.rows().map(lambda rows: pa.nulls(len(rows), pa.string()))

    def holders(rows: Ints, *own: pa.Array) -> Entries:
        return Entries.concat(Entries(rows[at], hashes(ids)) for at, ids in map(claimed, own))

    def inherited(firsts: Ints, *own: pa.Array) -> pa.Array:
        cluster_of = renumber(firsts)  # each comes first at its own row, so these rise
        return inherited_ids(cluster_of, own).take(cluster_of)

    grouping = Grouping.of_all(first_of)
    if first_of.is_split:
        entries = zip_with(holders, first_of.rows().partitions, *(x.partitions for x in claims))
        links = links_between_equal(entries).concat(links_to(first_of))
        grouping = Grouping.by_links(first_of, links, first_of.layout.count)
    ids = zip_with(inherited, grouping.gather(first_of), *map(grouping.gather, claims))
    return grouping.scatter(ids).persist()
