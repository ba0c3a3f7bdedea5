"""Golden records: a cluster's most complete record, with its blanks filled from the others."""

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records
from mastering.engine.core.values import as_mask, first


def golden_values(usable: Records, cluster_of: Ints) -> dict[str, pa.Array]:
    """For each attribute, a value per cluster. Ties go to the lowest source and id."""
    columns = {name: first(values) for name, values in usable.values.items()}
    is_filled = {name: as_mask(column.is_valid()) for name, column in columns.items()}
    best_first = np.argsort(-np.sum(list(is_filled.values()), axis=0), kind="stable")
    golden = {}
    for name, column in columns.items():
        donors = best_first[is_filled[name][best_first]]
        clusters, best = np.unique(cluster_of[donors], return_index=True)
        rows = np.full(int(cluster_of.max()) + 1, -1)
        rows[clusters] = donors[best]
        golden[name] = column.take(pa.array(rows, mask=rows < 0))
    return golden
