"""Generates records for the benchmarks, and keeps them, since making them is slow."""

from hashlib import sha256
from pathlib import Path

import numpy as np
import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq
from speed_products import TITLES_A_PRODUCT, write_products
from speed_shapes import SHAPES

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.evaluation.world import USUAL_WORLD, World

KINDS = ("customers", "products", *SHAPES)
TRUTH = "truth.parquet"
_RECORDS_A_PERSON = 2


def customer_files(size: int, world: int | None = None) -> list[Path]:
    return sorted(folder_of("customers", size, world).glob("*.csv"))


def customer_truth(size: int, records: Records, world: int | None = None) -> Ints:
    """Gives the person of each record."""
    table = pq.read_table(folder_of("customers", size, world) / TRUTH).to_pydict()
    people = np.empty(len(records), int)
    people[records.rows_of([*map(RecordRef, table["source"], table["id"])])] = table["entity"]
    return people


def folder_of(kind: str, size: int, world: int | None = None) -> Path:
    """Gives a folder with a CSV file per source, about `size` records in all, and their truth.

    Customers are of the world that is drawn with the given seed, or else of the usual one.
    """
    name, chosen = f"{kind}-{size}", USUAL_WORLD
    if world is not None:
        chosen = World.drawn(world)
        # The digest keeps old files from being used once the seed draws another world.
        name += f"-world-{world}-{sha256(repr(chosen).encode()).hexdigest()[:8]}"
    folder = platformdirs.user_cache_path("samewise") / name
    if not folder.exists():
        draft = folder.with_suffix(".partial")
        if kind == "products":
            entity_of = write_products(round(size / TITLES_A_PRODUCT), draft)
        else:
            customers = generate_customers(size // _RECORDS_A_PERSON, world or 0, chosen)
            customers = SHAPES[kind](customers) if kind in SHAPES else customers
            customers.write(draft)
            entity_of = customers.person_of
        sources, ids = zip(*entity_of, strict=True)
        truth = pa.table({"source": sources, "id": ids, "entity": [*entity_of.values()]})
        pq.write_table(truth, draft / TRUTH)
        draft.rename(folder)
    return folder
