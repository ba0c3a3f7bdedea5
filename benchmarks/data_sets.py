"""Loads the sets that accuracy is measured on: public data, and generated customers.

A folder has a CSV file per source with an `id` column, `truth.csv` (source, id, entity), and
perhaps `duplicate-free.txt`, which names sources.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from known import Known, read_text_table
from shapes import WHOLE, shaped

from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Schema
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import prepare
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source
from mastering.engine.rules.data import Data

GENERATED = "generated-customers"
_GENERATED_PEOPLE = 5_000


@dataclass(frozen=True)
class DataSet:
    data: Data
    entity_of: Mapping[RecordRef, int]

    @cached_property
    def index(self) -> RecordIndex:
        return RecordIndex(self.data.prepared)


def folders() -> dict[str, Path]:
    root = os.environ.get("SAMEWISE_BENCH_DATA")
    truths = sorted(Path(root).glob("data/*/truth.csv")) if root else []
    return {truth.parent.name: truth.parent for truth in truths}


def load(name: str, shape: str = WHOLE, seed: int = 0) -> DataSet:
    """Loads a set in a shape.

    The seed picks the records and the clutter of a shape. The whole set is always the same.
    """
    known = shaped(_known(name), shape, seed)
    ids = ((source, table["id"].to_pylist()) for source, table in known.sources.items())
    refs = [RecordRef(source, key) for source, keys in ids for key in keys]
    # The records go through files, so that they are read as a user's would be.
    with TemporaryDirectory() as scratch:
        data = _read(known.write(Path(scratch)), known.duplicate_free)
    return DataSet(data, dict(zip(refs, known.entity_of.tolist(), strict=True)))


@lru_cache(maxsize=1)
def _known(name: str) -> Known:
    if name == GENERATED:
        customers = generate_customers(_GENERATED_PEOPLE, seed=0)
        people = [
            customers.person_of[RecordRef(source, key)]
            for source, table in customers.sources.items()
            for key in table["id"].to_pylist()
        ]
        return Known(customers.sources, np.array(people))
    folder = folders()[name]
    listing = folder / "duplicate-free.txt"
    duplicate_free = listing.read_text().split() if listing.exists() else []
    files = [path for path in folder.glob("*.csv") if path.name != "truth.csv"]
    return Known.read(files, read_text_table(folder / "truth.csv"), duplicate_free)


def _read(files: Sequence[Path], duplicate_free: Sequence[str]) -> Data:
    options = ReadOptions(id_column="id")
    tables = {path.stem: read_source(path, options).table for path in sorted(files)}
    schema = Schema()
    for name, table in tables.items():
        schema = with_source(schema, name, table.values, duplicate_free=name in duplicate_free)
    originals = Records.union(schema, tables)
    return Data.of(originals, prepare(originals), lambda: tables)
