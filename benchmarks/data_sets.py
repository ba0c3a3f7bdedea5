"""The sets that accuracy is measured on: folders of public data, and generated customers.

A folder has a CSV file per source with an `id` column, `truth.csv` (source, id, entity), and
perhaps `duplicate-free.txt`, which names sources.
"""

import csv
import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Schema
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.matching import Data
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import prepare
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source

GENERATED = "generated-customers"
_GENERATED_PEOPLE = 5_000


@dataclass(frozen=True)
class DataSet:
    data: Data
    entity_of: Mapping[RecordRef, Hashable]

    @cached_property
    def index(self) -> RecordIndex:
        return RecordIndex(self.data.prepared)


def folders() -> dict[str, Path]:
    root = os.environ.get("SAMEWISE_BENCH_DATA")
    truths = sorted(Path(root).glob("data/*/truth.csv")) if root else []
    return {truth.parent.name: truth.parent for truth in truths}


def load(name: str) -> DataSet:
    if name == GENERATED:
        customers = generate_customers(_GENERATED_PEOPLE, seed=0)
        with TemporaryDirectory() as scratch:
            return DataSet(_read(customers.write(Path(scratch)), []), customers.person_of)
    folder = folders()[name]
    with (folder / "truth.csv").open(encoding="utf-8", newline="") as file:
        truth = {RecordRef(row["source"], row["id"]): row["entity"] for row in csv.DictReader(file)}
    listing = folder / "duplicate-free.txt"
    duplicate_free = listing.read_text().split() if listing.exists() else []
    files = [path for path in folder.glob("*.csv") if path.name != "truth.csv"]
    return DataSet(_read(files, duplicate_free), truth)


def _read(files: Sequence[Path], duplicate_free: Sequence[str]) -> Data:
    options = ReadOptions(id_column="id")
    tables = {path.stem: read_source(path, options).table for path in sorted(files)}
    schema = Schema()
    for name, table in tables.items():
        schema = with_source(schema, name, table.values, duplicate_free=name in duplicate_free)
    originals = Records.union(schema, tables)
    return Data(originals, prepare(originals).records, lambda: tables)
