"""Finds the ids that records had, in tables that name each record by its source and id."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.components import Grouping
from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions
from mastering.engine.backends.shuffles import by_hash, hash_partitions
from mastering.engine.core.arrays import Mask
from mastering.engine.core.hashes import hashes
from mastering.engine.core.records import Records
from mastering.engine.core.values import codes_of


def ids_for(records: Records, clusters: pa.Table, column: str = "entity_id") -> pa.Array:
    """Gives the id that each of these records has in a table of clusters, or null."""
    parts = []
    for source, rows in zip(records.schema.sources, records.source_rows, strict=True):
        theirs = clusters.filter(pc.field("source") == source.name)
        ids, entities = theirs["id"].combine_chunks(), theirs[column].combine_chunks()
        is_same = ids.equals(records.ids[rows])
        parts.append(entities if is_same else entities.take(_places(records.ids[rows], ids)))
    return pa.concat_arrays(parts)


def _places(wanted: pa.Array, ids: pa.Array) -> pa.Array:
    """Finds each wanted id among ids that do not repeat, or gives null."""
    codes = codes_of(pa.concat_arrays([ids, wanted]))[len(ids) :]
    return pa.array(codes, mask=codes >= len(ids))


def ids_in(
    records: Dataset[Records], clusters: Partitions[pa.Table], column: str
) -> Dataset[pa.Array]:
    """Does what `ids_for` does, once records and rows of the table have met by their ids."""
    count, names = records.layout.count, records.map(lambda own: own.keeping([]))
    grouping = Grouping(names.map(lambda own: hash_partitions(hashes(own.ids), count)), count)
    theirs = by_hash(clusters, lambda own: hashes(own["id"].combine_chunks()), count)
    found = grouping.gather(names).join(theirs, partial(ids_for, column=column))
    return grouping.scatter(found).persist()


def of_unchanged(ids: pa.Array, is_fresh: Mask) -> pa.Array:
    """Leaves out the ids of the records that are new or have changed."""
    return pc.if_else(is_fresh, None, ids)
