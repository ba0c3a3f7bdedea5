"""Measures how accurate the shipped graded rules are, and how fast beside the learner.

    python benchmarks/graded.py accuracy [--people 5000] [--seed 0]
    python benchmarks/graded.py public
    python benchmarks/graded.py speed [--records 1000000]

Each runs `samewise resolve` as a user would, and reads the files that it writes.
"""

import argparse
import csv
import os
import resource
import subprocess
import sys
import time
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from data_sets import folders
from generated import customer_files

from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine.core.records import RecordRef
from mastering.engine.evaluation.customers import generate_customers

_HEADER = "| Run | Level | Precision | Recall | F1 |\n|---|---|--:|--:|--:|"


def accuracy(people: int, seed: int, scratch: Path) -> None:
    customers = generate_customers(people, seed)
    files = customers.write(scratch / "sources")
    home_of = {ref: customers.homes[person] for ref, person in customers.person_of.items()}
    print(f"{len(home_of):,} records\n\n{_HEADER}")
    for flag in ("--graded-rules", "--groups"):
        _resolve(files, scratch, flag, "consumer")
        _report(f"{flag} consumer | individuals", scratch, "entity_id", customers.person_of)
        _report(f"{flag} consumer | households", scratch, "group_id", home_of)


def public(scratch: Path) -> None:
    """Runs both rule sets on every public set that they accept, whether it suits them or not."""
    print(_HEADER)
    for name, folder in folders().items():
        with (folder / "truth.csv").open(encoding="utf-8", newline="") as file:
            truth = {RecordRef(x["source"], x["id"]): x["entity"] for x in csv.DictReader(file)}
        files = [path for path in folder.glob("*.csv") if path.name != "truth.csv"]
        for rules in ("consumer", "business"):
            try:
                _resolve(files, scratch, "--graded-rules", rules)
            except subprocess.CalledProcessError as error:
                if b"No pass pattern" not in error.stderr:
                    raise
            else:
                _report(f"{name}, {rules} | entities", scratch, "entity_id", truth)


def speed(records: int, scratch: Path) -> None:
    files = customer_files(records)
    print("| Run | Seconds | CPU seconds | Load after |\n|---|--:|--:|--:|")
    graded = ("--graded-rules", "consumer")
    for flags in ((), graded, (*graded, "--merge-list")):
        started, used = time.monotonic(), _cpu_seconds()
        _resolve(files, scratch, *flags)
        figures = (time.monotonic() - started, _cpu_seconds() - used, os.getloadavg()[0])
        print(f"| {' '.join(flags) or 'learner'} | {' | '.join(f'{x:.1f}' for x in figures)} |")


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _resolve(files: Sequence[Path], out: Path, *flags: str) -> None:
    command = [sys.executable, "manage.py", "resolve", *files, "--id-column=id", f"--out={out}"]
    subprocess.run(
        [*command, *flags], cwd=Path(__file__).parents[1], check=True, capture_output=True
    )


def _report(title: str, out: Path, column: str, truth: Mapping[RecordRef, Hashable]) -> None:
    with (out / "clusters.csv").open(encoding="utf-8", newline="") as file:
        found = {RecordRef(row["source"], row["id"]): row[column] for row in csv.DictReader(file)}
    figures = pairwise_accuracy([found[ref] for ref in truth], [*truth.values()])
    print(f"| {title} | {' | '.join(f'{each:.3f}' for each in figures)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("accuracy", "public", "speed"))
    parser.add_argument("--people", type=int, default=5_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--records", type=int, default=1_000_000)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if options.measure == "accuracy":
            accuracy(options.people, options.seed, Path(scratch))
        elif options.measure == "public":
            public(Path(scratch))
        else:
            speed(options.records, Path(scratch))


if __name__ == "__main__":
    main()
