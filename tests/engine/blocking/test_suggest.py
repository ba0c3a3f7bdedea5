from random import Random
from string import ascii_lowercase

import numpy as np
import pytest

from benchmarks.evaluation import steps
from benchmarks.evaluation.pairwise import share_kept_by_chains
from mastering.engine import plan
from mastering.engine.blocking.people_keys import people_keys
from mastering.engine.core.pairs import Pairs
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.learning.dedupe_adapter import learn_rules
from tests.engine.blocking.brute_force import generated
from tests.engine.made_up import index_of, index_of_customers

NO_MATCHES = Pairs(np.empty(0, np.int64))


@pytest.mark.parametrize("most_by_neighbours", [10_000, 0], ids=["neighbours", "keys"])
def test_the_suggestion_keeps_nearly_all_true_pairs_cheaply(monkeypatch, most_by_neighbours):
    monkeypatch.setattr(plan, "MANY_RECORDS", most_by_neighbours)
    customers = generate_customers(1_000, seed=2)
    index = index_of_customers(customers)
    model = steps.suggest_blocking(index, NO_MATCHES, seed=0)
    pairs = steps.find_pairs(index, model).pairs.only()
    truth = np.array(
        [customers.person_of[index.records.ref(row)] for row in range(len(index.records))]
    )
    assert share_kept_by_chains(pairs, truth) >= 0.98
    assert len(pairs) <= 50 * len(truth)
    assert any(clause.nearest for clause in model.clauses) == bool(most_by_neighbours)


def test_labels_teach_it_rules_that_find_pairs_like_those_it_missed():
    """Twins share only the start of a code, and each has thirty nearer neighbours."""
    heads = [
        "".join(chr(97 + n // 26**place % 26) for place in range(3)) for n in range(0, 9_000, 150)
    ]
    codes = [head + tail for tail in ("qqqq", "zzzz") for head in heads]
    index = index_of(
        a={
            "code": codes,
            "premises": ["the north side head office and warehouse"] * 60
            + ["lumber yard by river bank with loading dock"] * 60,
        }
    )
    twins = {(n, n + 60) for n in range(60)}
    taught = Pairs.of(np.arange(8), np.arange(8) + 60)

    def found(matches):
        return twins & generated(index, steps.suggest_blocking(index, matches, seed=0)).keys()

    assert len(found(NO_MATCHES)) < 30
    assert found(taught) == twins


def test_the_usual_keys_for_people_use_the_attributes_that_there_are():
    schema = index_of(
        a={"first_name": ["Ada"], "phone": ["2025550100"], "city": ["York"]}
    ).records.schema
    assert [*map(str, people_keys(schema))] == ["same first 3 of first_name and same phone"]


@pytest.mark.parametrize("matches", [99, 100, 300])
@pytest.mark.parametrize("shared", [3, 5, 7])
def test_rules_are_learnt_from_many_matches_that_few_predicates_cover(matches, shared):
    random = Random(0)
    heads = ["".join(random.choices(ascii_lowercase, k=shared)) for _ in range(matches)]
    index = index_of(a={"code": [head + tail for tail in ("bbbb", "llll") for head in heads]})
    taught = Pairs.of(np.arange(matches), np.arange(matches) + matches)
    assert learn_rules(index, taught, seed=0)
