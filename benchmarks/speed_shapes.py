"""Makes customers in the shapes that could make blocking quadratic, for speed.py."""

from dataclasses import replace
from random import Random

import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.evaluation.typos import mistyped
from mastering.engine.core.records import RecordRef
from mastering.engine.evaluation.customers import Customers

IS_COPY = pc.starts_with(pc.field("id"), "COPY")
_RECORDS_A_NEAR_COPY = 100
_TYPO_RATE = 0.15


def with_crowd(customers: Customers) -> Customers:
    """Adds near-copies of one record: one for each hundred records, so 10,000 to a million."""
    source, table = next(iter(customers.sources.items()))
    original, random = table.drop_null().slice(0, 1).to_pylist()[0], Random(0)
    copies = [
        {name: mistyped(random, text, _TYPO_RATE) for name, text in original.items()}
        | {"id": f"COPY{number}"}
        for number in range(len(customers.person_of) // _RECORDS_A_NEAR_COPY)
    ]
    person = customers.person_of[RecordRef(source, original["id"])]
    crowded = pa.concat_tables([table, pa.Table.from_pylist(copies, table.schema)])
    people = {RecordRef(source, each["id"]): person for each in copies}
    sources, person_of = {**customers.sources, source: crowded}, {**customers.person_of, **people}
    return replace(customers, sources=sources, person_of=person_of)


def names_only(customers: Customers) -> Customers:
    """Leaves one column, with the whole name. Namesakes can then not be told apart."""

    def names(table: pa.Table) -> pa.Table:
        whole = pc.binary_join_element_wise(*table.columns[1:3], " ", null_handling="replace")
        return pa.table({"id": table["id"], "name": whole})

    return replace(customers, sources={x: names(y) for x, y in customers.sources.items()})


SHAPES = {"crowd": with_crowd, "names": names_only}
