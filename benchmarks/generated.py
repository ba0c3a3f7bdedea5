"""Generated customers for the speed benchmarks, kept between runs because making them is slow."""

from pathlib import Path

import numpy as np
import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.evaluation.customers import generate_customers

_RECORDS_A_PERSON = 2


def customer_files(size: int) -> list[Path]:
    """Three CSV files with about this many records in all."""
    return sorted(_folder(size).glob("*.csv"))


def customer_truth(size: int, records: Records) -> Ints:
    """The person of each record."""
    table = pq.read_table(_folder(size) / "truth.parquet").to_pydict()
    people = np.empty(len(records), int)
    people[records.rows_of([*map(RecordRef, table["source"], table["id"])])] = table["person"]
    return people


def _folder(size: int) -> Path:
    folder = platformdirs.user_cache_path("samewise") / f"customers-{size}"
    if not folder.exists():
        draft, customers = (
            folder.with_suffix(".partial"),
            generate_customers(size // _RECORDS_A_PERSON, seed=0),
        )
        customers.write(draft)
        sources, ids = zip(*customers.person_of, strict=True)
        truth = pa.table({"source": sources, "id": ids, "person": [*customers.person_of.values()]})
        pq.write_table(truth, draft / "truth.parquet")
        draft.rename(folder)
    return folder
