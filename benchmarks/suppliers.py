"""Measures accuracy on generated suppliers with no labels, by what the user says of branches.

Figures pool the pairs of all the seeds. The seeds from 0 to 3 were used to choose the priors.
"""

import argparse
from collections.abc import Sequence
from itertools import product

import numpy as np
from markdown_table import head, row

import samewise
from benchmarks.evaluation.pair_counts import PairCounts
from benchmarks.evaluation.suppliers import SYSTEMS, generate_suppliers
from mastering.engine.core.records import RecordRef

_FILES = {"Three systems": (*SYSTEMS,), "One file": ("procurement",)}


def measure(size: int, seed: int, systems: Sequence[str], branches: str) -> dict[str, PairCounts]:
    suppliers = generate_suppliers(size, seed, systems)
    found = samewise.resolve(
        suppliers.sources, id_column="id", branches=branches or None, progress=False
    ).clusters
    refs = map(RecordRef, found["source"].to_pylist(), found["id"].to_pylist())
    groups, companies, sites = np.array([suppliers.truth[ref] for ref in refs]).T
    entity_of, group_of = (
        found[name].combine_chunks().dictionary_encode().indices.to_numpy()
        for name in ("entity_id", "group_id")
    )
    by_company, by_site = PairCounts.of(entity_of, companies), PairCounts.of(entity_of, sites)
    if branches:
        return {f"`--branches {branches}`": by_site if branches == "apart" else by_company}
    wrong = by_company.claimed - by_company.right
    return {
        "No settings, without the pairs of two branches": by_site._replace(
            claimed=by_site.right + wrong
        ),
        "No settings, with branches as one company": by_company,
        "No settings, groups": PairCounts.of(group_of, groups),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=3_000)
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12, 13])
    parser.add_argument("--branches", nargs="+", default=["", "together", "apart"])
    options = parser.parse_args()
    print(head(["Sources", "Scored"], ["Precision", "Recall", "F1"]))
    for (files, systems), branches in product(_FILES.items(), options.branches):
        runs = [measure(options.records, seed, systems, branches) for seed in options.seeds]
        for name in runs[0]:
            counts = PairCounts.pooled([each[name] for each in runs])
            figures = (counts.precision, counts.recall, counts.f1)
            print(row([files, name, *(f"{each:.3f}" for each in figures)]), flush=True)


if __name__ == "__main__":
    main()
