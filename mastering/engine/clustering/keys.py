"""Foreign and separation keys, as classes of records."""

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from mastering.engine.core.arrays import Ints
from mastering.engine.core.values import codes_of, owners


def key_classes(values: pa.ListArray) -> Ints:
    """A number shared by records whose values overlap, or -1 for one with none."""
    rows, size = owners(values), len(values)
    nodes = size + len(rows)
    graph = coo_matrix(
        (np.ones(len(rows)), (rows, size + codes_of(values.flatten()))), (nodes,) * 2
    )
    classes = np.full(size, -1)
    classes[rows] = connected_components(graph, directed=False)[1][rows]
    return classes
