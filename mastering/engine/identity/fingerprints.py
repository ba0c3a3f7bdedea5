"""Gives a cluster a fingerprint that is the same for the same records, in any run and order."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import hashes

_DIGITS = 16


def fingerprints(sources: pa.Array, ids: pa.Array, cluster_of: Ints) -> pa.Array:
    sums = np.zeros(int(cluster_of.max(initial=-1)) + 1, np.int64)
    np.add.at(sums, cluster_of, hashes(pc.binary_join_element_wise(sources, ids, "\0")))
    digits = pa.py_buffer(sums.astype(">i8").tobytes().hex().encode())
    return pa.Array.from_buffers(pa.binary(_DIGITS), len(sums), [None, digits]).cast(pa.string())


def fingerprint(records: Collection[tuple[str, str]]) -> str:
    """Gives the fingerprint of one cluster, whose records are given as source and id."""
    if not records:
        return ""
    sources, ids = map(pa.array, zip(*records, strict=True))
    return str(fingerprints(sources, ids, np.zeros(len(records), int))[0])
