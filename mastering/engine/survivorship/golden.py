"""Golden records: a cluster's most complete record, with its blanks filled from the others."""

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records


def golden_values(originals: Records, prepared: Records, cluster_of: Ints) -> dict[str, pa.Array]:
    """For each attribute, a value per cluster, spelled as its source spelled it.

    Ties go to the lowest source and id. A value that cleaning found empty does not survive.
    """
    usable = {
        name: prepared.values.get(name, column).is_valid().to_numpy(zero_copy_only=False)
        for name, column in originals.values.items()
    }
    best_first = np.argsort(-np.sum(list(usable.values()), axis=0), kind="stable")
    golden = {}
    for name, column in originals.values.items():
        donors = best_first[usable[name][best_first]]
        clusters, first = np.unique(cluster_of[donors], return_index=True)
        rows = np.full(int(cluster_of.max()) + 1, -1)
        rows[clusters] = donors[first]
        golden[name] = column.take(pa.array(rows, mask=rows < 0))
    return golden
