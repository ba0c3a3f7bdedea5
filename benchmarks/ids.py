"""How many records change their entity id when 5% more arrive, chosen at random, with no labels."""

import argparse

import data_sets
import numpy as np
import pyarrow as pa

from mastering.engine import pipeline
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.identity.entity_ids import assign_ids
from mastering.engine.matching import Data, match_by_learning
from mastering.engine.preparing.prepare import prepare
from mastering.engine.settings import Matching

_GROWTH = 0.05


def clusters_of(data: Data, blocking: BlockingModel) -> Ints:
    candidates = pipeline.find_candidates(RecordIndex(data.prepared), blocking, 0)
    return match_by_learning(data, candidates, Matching(), Decisions({}), 0).clustering.cluster_of


def earlier(data: Data, seed: int) -> Data:
    random, tables = np.random.default_rng(seed), {}
    for name, table in data.tables().items():
        kept = random.random(len(table.ids)) < 1 / (1 + _GROWTH)
        tables[name] = SourceTable(table.ids.filter(kept), table.values.filter(kept))
    originals = Records.union(data.originals.schema, tables)
    return Data(originals, prepare(originals).records, lambda: tables)


def share_changed(data: Data, seed: int) -> float:
    old = earlier(data, seed)
    blocking = pipeline.suggest_blocking(RecordIndex(old.prepared), Pairs.union([]), 0)
    cluster_of = clusters_of(old, blocking)
    ids, minted = assign_ids(cluster_of, [], 0)
    rows = old.originals.rows_of([*map(data.originals.ref, range(len(data.originals)))])
    before = ids.take(pa.array(cluster_of[rows], mask=rows < 0))
    cluster_of = clusters_of(data, blocking)
    after = assign_ids(cluster_of, [before], minted)[0].take(cluster_of)
    return float(pa.compute.not_equal(before, after).true_count / len(old.originals))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=[*data_sets.folders(), data_sets.GENERATED])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    options = parser.parse_args()
    print("| Set | Old records whose id changed, by seed |\n|---|--:|")
    for name in options.sets:
        data = data_sets.load(name).data
        shares = (f"{share_changed(data, seed):.2%}" for seed in options.seeds)
        print(f"| {name} | {', '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
