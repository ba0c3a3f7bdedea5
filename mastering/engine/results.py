"""The tables that a run gives its users, the same from the command line as from the web app."""

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records
from mastering.engine.identity.entity_ids import entity_id
from mastering.engine.survivorship.golden import golden_values

CLUSTER_COLUMNS = ("source", "id", "entity_id")


def clusters_table(records: Records, entity_of: Ints) -> pa.Table:
    return pa.table([records.sources, records.ids, _ids(entity_of)], names=CLUSTER_COLUMNS)


def golden_table(originals: Records, prepared: Records, entity_of: Ints) -> pa.Table:
    """A row per entity, in the order of their ids."""
    entities, cluster_of = np.unique(entity_of, return_inverse=True)
    columns = {"entity_id": _ids(entities)}
    for name, values in golden_values(originals, prepared, cluster_of).items():
        while name in columns:
            name = f"{name} (source)"
        columns[name] = values
    return pa.table(columns)


def _ids(entities: Ints) -> pa.Array:
    return pa.array(map(entity_id, entities.tolist()), pa.string())
