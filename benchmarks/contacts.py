"""Measures `resolve` on generated contacts from many countries, with no labels or settings.

Each row pools the pairs of all the seeds.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import samewise
from benchmarks.evaluation.contacts import SYSTEMS, generate_contacts
from benchmarks.evaluation.pairwise import Accuracy, pairwise_accuracy
from mastering.engine.core.records import RecordRef

_FILES = {"All three": (*SYSTEMS,), **{system: (system,) for system in SYSTEMS}}


def accuracy(systems: tuple[str, ...], options: argparse.Namespace) -> Accuracy:
    found, truth = [], []
    for seed in options.seeds:
        contacts = generate_contacts(options.records, seed, systems)
        with TemporaryDirectory() as scratch:
            files = {path.stem: path for path in contacts.write(Path(scratch))}
            clusters = samewise.resolve(files, id_column="id", progress=False).clusters
        for row in clusters.to_pylist():
            found.append((seed, row["entity_id"]))
            truth.append((seed, contacts.person_of[RecordRef(row["source"], row["id"])]))
    return pairwise_accuracy(found, truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=3_000)
    parser.add_argument("--seeds", nargs="+", type=int, default=[101, 102, 103])
    options = parser.parse_args()
    print("| Files | Precision | Recall | F1 |\n|---|--:|--:|--:|")
    for name, systems in _FILES.items():
        figures = " | ".join(f"{each:.3f}" for each in accuracy(systems, options))
        print(f"| {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
