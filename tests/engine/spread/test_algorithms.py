from itertools import combinations
from random import Random

import networkx as nx
import numpy as np
import pytest

from mastering.engine.blocking.model import BlockingModel, Clause, Equal, Prefix
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import unwatched
from mastering.engine.preparing.prepare import prepare
from mastering.engine.spread import blocking
from mastering.engine.spread.components import ALONE, roots
from mastering.engine.spread.spread_records import Homes
from mastering.engine.spread.stages import OnWorkers
from tests.engine.made_up import index_of, records_of


@pytest.mark.parametrize("seed", range(6))
def test_components_are_those_of_networkx(workers, seed):
    """Odd seeds have one chain through all but a few records, which takes the most rounds."""
    random = np.random.default_rng(seed)
    order = random.permutation(600)[:590]
    ends = np.array([order[:-1], order[1:]]) if seed % 2 else random.integers(600, size=(2, 330))
    ends = ends[:, ends[0] != ends[1]]
    links = workers.spread(Pairs.of(*each) for each in np.array_split(ends, 3, axis=1))
    expected = np.full(600, ALONE)
    for component in nx.connected_components(nx.Graph(ends.T.tolist())):
        expected[[*component]] = min(component)
    found = roots(links, Homes(np.arange(0, 601, 60))).collect()
    assert np.concatenate(found).tolist() == expected.tolist()


@pytest.fixture
def skewed():
    """Half of the records share one city."""
    random = Random(0)
    return {
        name: {
            "city": [random.choice(["Oslo", f"Town {random.randrange(99)}"]) for _ in range(150)],
            "name": [f"{random.randrange(99)} street" for _ in range(150)],
        }
        for name in "ab"
    }


def test_a_huge_block_is_shared_out_and_loses_no_pair(workers, skewed, monkeypatch):
    runs, pairs_of = [], blocking.Runs.pairs
    monkeypatch.setattr(
        blocking.Runs, "pairs", lambda run: runs.append(pairs_of(run)) or pairs_of(run)
    )
    index = index_of(["b"], **skewed)
    model = BlockingModel((Clause((Equal("city"),)), Clause((Prefix("name", 2), Equal("city")))))
    generated, _ = OnWorkers(workers).find_candidates(index, model, 0, unwatched)
    cities = [*skewed["a"]["city"], *skewed["b"]["city"]]
    expected = [
        (a, b) for a, b in combinations(range(300), 2) if cities[a] == cities[b] and a < 150
    ]
    assert [*zip(generated.pairs.left, generated.pairs.right, strict=True)] == expected
    assert max(map(len, runs)) < len(expected) / 6


def test_a_block_past_the_budget_is_refused_before_its_pairs_are_made(workers, skewed, monkeypatch):
    monkeypatch.delattr(blocking.Runs, "pairs")
    model = BlockingModel((Clause((Equal("name"),)), Clause((Equal("city"),))), pair_budget=5_000)
    with pytest.raises(InputError, match=r"budget of 5,000 .* Clause 2 \(same city\)"):
        OnWorkers(workers).find_candidates(index_of(**skewed), model, 0, unwatched)


def test_a_value_that_is_shared_only_across_parts_counts_as_bad(workers):
    names = [f"{a}{b}ina" for a in "BCDFG" for b in "aeiou"] * 200
    phones = ["212 867 5309" if n % 199 == 0 else f"312 555 {n:04}" for n in range(len(names))]
    originals = records_of(a={"first_name": names, "phone": phones})
    found, expected = OnWorkers(workers).prepare(originals, unwatched), prepare(originals)
    assert found.ignored["reason"].to_pylist().count("shared by many people") == 26
    assert (found.ignored, found.records.values) == (expected.ignored, expected.records.values)
