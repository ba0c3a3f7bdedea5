"""Measures how clustering time grows with the records, and with one very large group."""

import time

import numpy as np
import pyarrow as pa

from mastering.engine.clustering.cluster import cluster
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema, SourceSpec

# The records, the size of their groups, and each record's partners.
_CASES = {
    "groups of 5": [(100_000, 5, 6), (1_000_000, 5, 6), (3_000_000, 5, 6)],
    "one group, thinly paired": [(10_000, 10_000, 6)],
    "one group, thickly paired": [(10_000, 10_000, 200)],
}


def measure(size: int, group_size: int, partners: int) -> str:
    """Times clustering where each record is paired with some of its group, on high scores."""
    random = np.random.default_rng(0)
    left = np.repeat(np.arange(size), partners)
    right = left - left % group_size + random.integers(group_size, size=len(left))
    pairs = Pairs.of(left[left != right], right[left != right])
    scores = random.uniform(0.8, 1, len(pairs))
    ids = pa.array(np.arange(size)).cast(pa.string())
    records = Records(Schema(sources=(SourceSpec("a", {}),)), np.zeros(size, int), ids, {})
    start = time.process_time()
    cluster_of = cluster(records, pairs, scores, Decisions({}).among(records), 0.45).cluster_of
    seconds = time.process_time() - start
    return f"{size:,} | {len(pairs):,} | {cluster_of.max() + 1:,} | {seconds:.2f}"


if __name__ == "__main__":
    print("| Case | Records | Pairs | Clusters | CPU s |\n|---|--:|--:|--:|--:|")
    for name, cases in _CASES.items():
        for case in cases:
            print(f"| {name} | {measure(*case)} |", flush=True)
