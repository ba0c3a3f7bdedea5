"""Counts how many records change their entity id when 5% more arrive, chosen at random."""

import argparse
from statistics import median

import data_sets
import numpy as np
import pyarrow as pa

from benchmarks.evaluation import steps
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Decisions, Verdict
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.identity.entity_ids import assign_ids
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.learner import Learner
from mastering.engine.preparing.prepare import prepare
from mastering.engine.rules.data import Data

_GROWTH = 0.05
_BATCH = 10


def clusters_of(candidates: Candidates, labels: Decisions) -> Ints:
    return steps.resolve(candidates, labels, 0).clustering.cluster_of


def simulated_labels(data: data_sets.DataSet, candidates: Candidates, count: int) -> Decisions:
    labels, learner = Decisions({}), Learner(candidates, 0)
    for _ in range(count // _BATCH):
        for pair in learner.questions(labels, _BATCH):
            is_match = data.entity_of[pair.left] == data.entity_of[pair.right]
            labels.verdicts[pair] = Verdict.MATCH if is_match else Verdict.DISTINCT
    return labels


def earlier(data: Data, seed: int) -> Data:
    random, tables = np.random.default_rng(seed), {}
    for name, table in data.tables().items():
        kept = random.random(len(table.ids)) < 1 / (1 + _GROWTH)
        tables[name] = SourceTable(table.ids.filter(kept), table.values.filter(kept))
    originals = Records.union(data.originals.schema, tables)
    return Data.of(originals, prepare(originals), lambda: tables)


def share_changed(data_set: data_sets.DataSet, label_count: int, seed: int) -> float:
    data, old = data_set.data, earlier(data_set.data, seed)
    index = RecordIndex(old.prepared)
    blocking = steps.suggest_blocking(index)
    candidates = steps.find_candidates(index, blocking, 0)
    labels = simulated_labels(data_set, candidates, label_count)
    cluster_of = clusters_of(candidates, labels)
    ids, minted = assign_ids(cluster_of, [], 0)
    rows = old.originals.rows_of([*map(data.originals.ref, range(len(data.originals)))])
    before = ids.take(pa.array(cluster_of[rows], mask=rows < 0))
    cluster_of = clusters_of(steps.find_candidates(data_set.index, blocking, 0), labels)
    after = assign_ids(cluster_of, [before], minted)[0].take(cluster_of)
    return float(pa.compute.not_equal(before, after).true_count / len(old.originals))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=[*data_sets.folders(), data_sets.GENERATED])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--labels", nargs="+", type=int, default=[0, 100])
    options = parser.parse_args()
    print("| Set |", *(f"{count} labels |" for count in options.labels))
    print("|---|" + "--:|" * len(options.labels))
    for name in options.sets:
        data = data_sets.load(name)
        shares = (median(share_changed(data, n, x) for x in options.seeds) for n in options.labels)
        print(f"| {name} |", *(f"{share:.2%} |" for share in shares), flush=True)


if __name__ == "__main__":
    main()
