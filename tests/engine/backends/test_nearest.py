"""The approximate search spends a bounded budget, and finds the same pairs in partitions."""

from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.evaluation import steps
from mastering.engine import plan
from mastering.engine.blocking import nearest, nearest_join
from mastering.engine.blocking.model import CROWD, Equal, Nearest, Prefix
from mastering.engine.core.schema import Tokenizer
from tests.engine.backends.test_algorithms import pairs_found
from tests.engine.blocking.brute_force import generated, model_of, random_index
from tests.engine.made_up import index_of

BUDGET = 12


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(nearest, "_HOLDERS_IN_ALL", 0)
    monkeypatch.setattr(nearest, "_LEAST_HOLDERS_A_RECORD", BUDGET)
    monkeypatch.setattr(nearest_join, "_HOLDERS_A_TASK", 150)


def test_a_record_meets_the_holders_of_its_rarest_words_as_far_as_its_budget_goes():
    random = np.random.default_rng(0)
    held = [{f"w{int(x)}" for x in 90 * random.random(5) ** 2} for _ in range(80)]
    index = index_of(a={"text": [" ".join(sorted(each)) for each in held]})
    holders = Counter(word for each in held for word in each)
    surely, perhaps = set(), set()
    for row, words in enumerate(held):
        costs = sorted(holders[word] for word in words if holders[word] > 1)
        affordable = int((np.cumsum(costs) <= BUDGET).sum())
        dearest, too_dear = [0, *costs, np.inf][affordable : affordable + 2]
        for other in {*range(len(held))} - {row}:
            cheapest = min((holders[word] for word in words & held[other]), default=np.inf)
            pair = min(row, other), max(row, other)
            # Of words that cost the same, the budget may cover only some.
            surely |= {pair} if cheapest < too_dear else set()
            perhaps |= {pair} if cheapest <= dearest else set()
    found = generated(index, model_of([Nearest("text", BUDGET, Tokenizer.WORDS)])).keys()
    assert len(surely) > 100
    assert surely <= found <= perhaps


@pytest.mark.parametrize("seed", range(2))
def test_partitions_find_the_neighbours_that_memory_finds(backend, seed):
    index = random_index(seed)
    model = model_of(
        [Nearest(None, 2, Tokenizer.SIXGRAMS)],
        [Equal("email")],
        [Prefix("word", 1), Nearest("text", 1)],
    )
    model = replace(model, group_identical=bool(seed))
    in_memory = steps.find_pairs(index, model).pairs.only()
    assert len(in_memory) > len(index.records)
    assert pairs_found(backend, index, model).keys.tolist() == in_memory.keys.tolist()


def test_a_crowd_of_one_name_is_chained_though_its_tokens_are_too_common_to_search(monkeypatch):
    monkeypatch.setattr(plan, "MANY_RECORDS", 0)
    index = index_of(a={"title": ["Acme Holdings"] * 2 * CROWD + [f"n{n}" for n in range(1_000)]})
    pairs = steps.find_pairs(index, steps.suggest_blocking(index)).pairs.only()
    is_copy = np.array(index.records.values["title"].to_pylist()).ravel() == "ACME HOLDINGS"
    assert is_copy.sum() == 2 * CROWD
    assert len({*pairs.components(len(is_copy))[is_copy]}) == 1
