"""Runs stock dedupe on the generated customers, with 100 answers simulated from their truth."""

import argparse
import csv
import re
import sys
from pathlib import Path

import dedupe
from dedupe.variables import ShortString, String
from generated import TRUTH
from pyarrow import parquet

_FIELDS = ["given", "surname", "email", "phone", "address", "city", "zip", "dob"]
_FILLERS = {"", "noemail@example.com", "5555555555", "1900-01-01"}
_LABELS = 100


def say(stage: str) -> None:
    print(f"{stage}…", file=sys.stderr, flush=True)


def read(path: Path) -> list[dict[str, str | None]]:
    records = []
    with path.open(encoding="utf-8", newline="") as file:
        for key, *cells in list(csv.reader(file))[1:]:
            values = dict(zip(_FIELDS, map(str.lower, cells), strict=True))
            values["phone"] = re.sub(r"\D", "", values["phone"])[-10:]
            values["dob"] = re.sub(r"(..)/(..)/(....)", r"\3-\1-\2", values["dob"])
            known = {name: None if text in _FILLERS else text for name, text in values.items()}
            records.append({"source": path.stem, "id": key, **known})
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    records = dict(enumerate(record for path in options.files for record in read(path)))
    truth = parquet.read_table(options.files[0].with_name(TRUTH)).to_pylist()
    entity_of = {(row["source"], row["id"]): row["entity"] for row in truth}

    say("Sampling")
    fields = [
        (ShortString if name in ("phone", "zip", "dob") else String)(name, has_missing=True)
        for name in _FIELDS
        if name != "city"
    ]
    deduper = dedupe.Dedupe(fields)
    deduper.prepare_training(records)
    say("Labelling")
    for _ in range(_LABELS):
        pair = deduper.uncertain_pairs()[0]
        left, right = (entity_of[record["source"], record["id"]] for record in pair)
        deduper.mark_pairs(
            {"match": [pair] * (left == right), "distinct": [pair] * (left != right)}
        )
    say("Training")
    deduper.train()
    say("Blocking, scoring and clustering")
    clusters = deduper.partition(records, 0.5)
    options.out.mkdir(parents=True, exist_ok=True)
    with (options.out / "clusters.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["source", "id", "entity_id"])
        for number, (rows, _) in enumerate(clusters):
            writer.writerows((records[row]["source"], records[row]["id"], number) for row in rows)


if __name__ == "__main__":
    main()
