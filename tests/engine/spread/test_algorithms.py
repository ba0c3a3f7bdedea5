from itertools import combinations
from random import Random

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.blocking.blocker import Finds
from mastering.engine.blocking.model import BlockingModel, Clause, Equal, Prefix
from mastering.engine.core.arrays import renumber
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.identity.entity_ids import assign_ids
from mastering.engine.preparing.prepare import prepare
from mastering.engine.spread import blocking
from mastering.engine.spread.components import ALONE, roots
from mastering.engine.spread.identity import assign_ids_in_parts
from mastering.engine.spread.parts import by_ranges, runs_of_rows
from mastering.engine.spread.preparing import counted, prepare_parts
from mastering.engine.spread.spread_records import Homes, Some, SpreadRecords
from tests.engine.made_up import index_of, records_of


def spread(workers, records):
    runs = runs_of_rows(len(records), 5)
    return SpreadRecords.of(workers, workers.spread(Some(x, records.take(x)) for x in runs))


def pairs_found(workers, index, model):
    found = blocking.find_pairs(counted(spread(workers, index.records)), model)
    return Pairs(Finds.merged(found.collect()).keys)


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
    pairs = pairs_found(workers, index, model)
    cities = [*skewed["a"]["city"], *skewed["b"]["city"]]
    expected = [
        (a, b) for a, b in combinations(range(300), 2) if cities[a] == cities[b] and a < 150
    ]
    assert [*zip(pairs.left, pairs.right, strict=True)] == expected
    assert max(map(len, runs)) < len(expected) / 6


def test_a_block_past_the_budget_is_refused_before_its_pairs_are_made(workers, skewed, monkeypatch):
    monkeypatch.delattr(blocking.Runs, "pairs")
    model = BlockingModel((Clause((Equal("name"),)), Clause((Equal("city"),))), pair_budget=5_000)
    with pytest.raises(InputError, match=r"budget of 5,000 .* Clause 2 \(same city\)"):
        pairs_found(workers, index_of(**skewed), model)


def test_a_value_that_is_shared_only_across_parts_counts_as_bad(workers):
    names = [f"{a}{b}ina" for a in "BCDFG" for b in "aeiou"] * 200
    phones = ["212 867 5309" if n % 199 == 0 else f"312 555 {n:04}" for n in range(len(names))]
    originals = records_of(a={"first_name": names, "phone": phones})
    parts = prepare_parts(spread(workers, originals))[0].collect()
    reasons = [reason for each in parts for reason in each.ignored["reason"].to_pylist()]
    assert reasons.count("shared by many people") == 26
    phones = pa.concat_arrays([each.records.values["phone"] for each in parts])
    assert phones == prepare(originals).records.values["phone"]


def test_ranges_are_in_order_and_even_however_the_keys_crowd(workers):
    keys = np.random.default_rng(0).permutation(np.arange(100_000) ** 2)
    parts = workers.spread(map(Pairs, np.split(keys, [10, 10, 90_000])))
    found = by_ranges(parts, lambda own: own.keys).map(Pairs.union).collect()
    assert np.concatenate([each.keys for each in found]).tolist() == sorted(keys)
    assert max(map(len, found)) < 30_000


@pytest.mark.parametrize("seed", range(8))
def test_ids_are_handed_on_as_on_one_machine(workers, seed):
    """Few ids among many clusters make for long chains of rival claims."""
    random, homes = np.random.default_rng(seed), Homes(np.arange(0, 201, 40))
    cluster_of = renumber(random.integers(90, size=200))
    first_of = np.unique(cluster_of, return_index=True)[1][cluster_of]
    claimed, before = (
        pa.array([f"E{n}" for n in random.integers(30 * (seed + 1), size=200)], mask=is_new)
        for is_new in random.random((2, 200)) < [[0.7], [0.3]]
    )
    retired = pa.array([[f"R{n}" for n in {*random.integers(40, size=x % 3)}] for x in range(200)])
    firsts, *claims = (
        workers.spread(each.take(homes.rows_of(home)) for home in range(homes.count))
        for each in (first_of, claimed, retired, before)
    )

    found, minted = assign_ids_in_parts(homes, firsts, claims, 500)

    ids, last = assign_ids(cluster_of, [claimed, retired, before], 500)
    assert (pa.concat_arrays(found.collect()), minted) == (ids.take(cluster_of), last)
