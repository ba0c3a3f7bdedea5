"""One entity with very many near-copies must not make blocking quadratic."""

from collections import Counter
from itertools import combinations
from random import Random

import pyarrow as pa
import pytest

import samewise
from benchmarks.evaluation.pairwise import pairwise_accuracy
from benchmarks.evaluation.typos import mistyped
from mastering.engine.blocking.model import CHAIN_LINKS, CROWD, BlockingModel, Clause, Equal
from mastering.engine.core.records import RecordRef
from mastering.engine.evaluation.customers import generate_customers
from tests.engine.backends.test_algorithms import pairs_found
from tests.engine.blocking.brute_force import generated
from tests.engine.made_up import index_of


@pytest.mark.parametrize("duplicate_free", [(), ("a",)])
def test_a_chained_clause_pairs_a_crowd_with_its_next_few_and_other_blocks_in_full(
    backend, duplicate_free
):
    cities = ["Oslo"] * (CROWD + 1) + ["York"] * CROWD + ["Bern"]
    Random(0).shuffle(cities)
    index = index_of(duplicate_free, a={"city": cities[:150]}, b={"city": cities[150:]})
    oslo, york = ([n for n, x in enumerate(cities) if x == city] for city in ("Oslo", "York"))
    chained = (pair for step in range(CHAIN_LINKS) for pair in zip(oslo, oslo[step + 1 :]))  # noqa: B905
    wanted = {x for x in (*chained, *combinations(york, 2)) if x[1] >= 150 or not duplicate_free}

    model = BlockingModel((Clause((Equal("city"),), chains=True),))
    in_parts = pairs_found(backend, index, model)
    assert generated(index, model).keys() == wanted
    assert {*zip(in_parts.left.tolist(), in_parts.right.tolist(), strict=True)} == wanted


def test_a_crowd_of_near_copies_is_one_entity_and_the_others_are_found_as_well():
    customers, random = generate_customers(8_000, seed=5), Random(0)
    crm = customers.sources["crm"]
    original = crm.drop_null().to_pylist()[0]
    copies = [
        {name: mistyped(random, text, 0.15) for name, text in original.items()} | {"id": f"copy{n}"}
        for n in range(400)
    ]
    crowded = pa.concat_tables([crm, pa.Table.from_pylist(copies, crm.schema)])
    result = samewise.resolve(customers.sources | {"crm": crowded}, id_column="id", progress=False)

    found = {RecordRef(x["source"], x["id"]): x["entity_id"] for x in result.clusters.to_pylist()}
    [(_, together)] = Counter(found["crm", each["id"]] for each in copies).most_common(1)
    assert together >= 0.99 * len(copies)
    people = customers.person_of
    assert pairwise_accuracy([found[x] for x in people], [*people.values()]).f1 > 0.985
    assert all(
        clause.chains and not clause.nearest for clause in result.model._trained.blocking.clauses
    )
