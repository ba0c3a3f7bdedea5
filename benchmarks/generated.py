"""Generated records for the speed benchmarks, kept between runs because making them is slow."""

from pathlib import Path

import numpy as np
import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq
from speed_products import TITLES_A_PRODUCT, write_products

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.evaluation.customers import generate_customers

KINDS = ("customers", "products")
TRUTH = "truth.parquet"
_RECORDS_A_PERSON = 2


def customer_files(size: int) -> list[Path]:
    return sorted(folder_of("customers", size).glob("*.csv"))


def customer_truth(size: int, records: Records) -> Ints:
    """The person of each record."""
    table = pq.read_table(folder_of("customers", size) / TRUTH).to_pydict()
    people = np.empty(len(records), int)
    people[records.rows_of([*map(RecordRef, table["source"], table["id"])])] = table["entity"]
    return people


def folder_of(kind: str, size: int) -> Path:
    """It has a CSV file per source, with about this many records in all, and their truth."""
    folder = platformdirs.user_cache_path("samewise") / f"{kind}-{size}"
    if not folder.exists():
        draft = folder.with_suffix(".partial")
        if kind == "products":
            entity_of = write_products(round(size / TITLES_A_PRODUCT), draft)
        else:
            customers = generate_customers(size // _RECORDS_A_PERSON, seed=0)
            customers.write(draft)
            entity_of = customers.person_of
        sources, ids = zip(*entity_of, strict=True)
        truth = pa.table({"source": sources, "id": ids, "entity": [*entity_of.values()]})
        pq.write_table(truth, draft / TRUTH)
        draft.rename(folder)
    return folder
