"""The tables that a run gives its users, the same from the command line as from the web app."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import BETWEEN_VALUES, Records
from mastering.engine.identity.entity_ids import entity_id
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.survivorship.golden import golden_values

CLUSTER_COLUMNS = ("source", "id", "entity_id")


def clusters_table(records: Records, entity_of: Ints) -> pa.Table:
    return pa.table([records.sources, records.ids, _ids(entity_of)], names=CLUSTER_COLUMNS)


def golden_table(originals: Records, prepared: Prepared, entity_of: Ints) -> pa.Table:
    """A row per entity, in the order of their ids. Values keep their source's spelling."""
    entities, cluster_of = np.unique(entity_of, return_inverse=True)
    values = golden_values(prepared.usable(originals), cluster_of)
    return _beside({"entity_id": _ids(entities)}, values)


def prepared_table(prepared: Records) -> pa.Table:
    """A row per record."""
    values = {name: pc.binary_join(each, BETWEEN_VALUES) for name, each in prepared.values.items()}
    return _beside({"source": prepared.sources, "id": prepared.ids}, values)


def ignored_table(prepared: Prepared) -> pa.Table:
    """A row for each value that counts as missing."""
    records, ignored = prepared.records, prepared.ignored.sort_by("row")
    names = {"source": records.sources.take(ignored["row"]), "id": records.ids.take(ignored["row"])}
    return pa.table({**names, **{each: ignored[each] for each in ("attribute", "value", "reason")}})


def _beside(fixed: dict[str, pa.Array], attributes: dict[str, pa.Array]) -> pa.Table:
    columns = dict(fixed)
    for name, values in attributes.items():
        while name in columns:
            name = f"{name} (attribute)"
        columns[name] = values
    return pa.table(columns)


def _ids(entities: Ints) -> pa.Array:
    return pa.array(map(entity_id, entities.tolist()), pa.string())
