"""Gives the names that lists and headings show for a few clusters."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from mastering.engine.identity.cluster_names import cluster_names
from mastering.entities.queries.clusters import Clusters, numbered


def names_of(clusters: Clusters, entity_ids: Iterable[str]) -> dict[str, str]:
    """Gives the name of each of these entities. An id that the clusters lack is left out."""
    members = clusters.rows_of(entity_ids)
    if not members:
        return {}
    files, rows = clusters.run.records, np.array([*members], int)
    originals = files.originals_on_demand(files.names(rows), rows)
    cluster_of, ids = numbered(pa.array(members.values(), pa.string()))
    return dict(zip(ids.to_pylist(), cluster_names(originals, cluster_of).to_pylist(), strict=True))
