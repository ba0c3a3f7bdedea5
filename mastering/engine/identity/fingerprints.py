"""A cluster's fingerprint: the same for the same records, in any run and any order."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from mastering.engine.core.arrays import Ints


def fingerprints(records: Iterable[tuple[str, str]], cluster_of: Ints) -> list[str]:
    """The records are given as source and id."""
    digests = (
        blake2b(f"{source}\0{key}".encode(), digest_size=8).digest() for source, key in records
    )
    sums = np.zeros(int(cluster_of.max(initial=-1)) + 1, np.uint64)
    np.add.at(sums, cluster_of, np.frombuffer(b"".join(digests), "<u8"))
    return [f"{each:016x}" for each in sums.tolist()]


def fingerprint(records: Iterable[tuple[str, str]]) -> str:
    listed = list(records)
    return fingerprints(listed, np.zeros(len(listed), int))[0] if listed else ""
