"""Measures whether low confidence points at wrong clusters of generated customers."""

import argparse

import numpy as np
from markdown_table import head, row

import samewise
from mastering.engine.core.arrays import first_positions
from mastering.engine.core.records import RecordRef
from mastering.engine.core.values import codes_of
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.evaluation.world import USUAL_WORLD, World

_RECORDS_A_PERSON = 2
_BANDS = (0.7, 0.9, 0.99)
HEADER = ("Records", "Seed", "Merged", "Wrong clusters", "Touched", "Share")


def measured(size: int, world: World, seed: int) -> tuple[int, int, int, np.ndarray]:
    """Counts the merged records, the wrong clusters, and those with a record in the last tenth.

    Also gives each merged record's confidence, above whether it belongs: whether at least half
    of the others in its cluster are the same person.
    """
    customers = generate_customers(size // _RECORDS_A_PERSON, seed, world)
    table = samewise.resolve(customers.sources, id_column="id", progress=False).clusters
    table = table.filter(table["cluster_size"].to_numpy() > 1)
    refs = map(RecordRef, table["source"].to_pylist(), table["id"].to_pylist())
    person_of = np.array([customers.person_of[ref] for ref in refs])
    cluster_of = codes_of(table["entity_id"].combine_chunks())
    confidence = table["confidence"].to_numpy()

    wrong = set(cluster_of[person_of != person_of[first_positions(cluster_of)]])
    # Ties are broken by chance, so that the order of the rows cannot help.
    order = np.lexsort((np.random.default_rng(seed).random(len(table)), confidence))
    touched = wrong.intersection(cluster_of[order[: len(table) // 10]])

    both = np.stack([cluster_of, person_of])
    _, part_of, sizes = np.unique(both, axis=1, return_inverse=True, return_counts=True)
    belongs = 2 * (sizes[part_of] - 1) >= table["cluster_size"].to_numpy() - 1
    return len(table), len(wrong), len(touched), np.stack([confidence, belongs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 100_000])
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102])
    options = parser.parse_args()
    rows, records = [], []
    for size in options.sizes:
        for seed in options.seeds:
            for name, world in (("usual", USUAL_WORLD), ("drawn", World.drawn(seed))):
                merged, wrong, touched, each = measured(size, world, seed)
                share = f"{touched / wrong:.0%}" if wrong else ""
                counts = (f"{x:,}" for x in (size, seed, merged, wrong, touched))
                rows.append([name, *counts, share])
                records.append(each)
    print(head(["World"], HEADER), *map(row, rows), "", sep="\n")

    confidence, belongs = np.hstack(records)
    print(head(["Confidence from"], ["Records", "Mean confidence", "Share that belong"]))
    for band, start in enumerate((0, *_BANDS)):
        within = np.digitize(confidence, _BANDS) == band
        means = (f"{each[within].mean():.3f}" for each in (confidence, belongs))
        print(row([str(start), f"{within.sum():,}", *means]))


if __name__ == "__main__":
    main()
