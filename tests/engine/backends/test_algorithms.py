from itertools import combinations
from random import Random

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.backends import shuffles
from mastering.engine.backends.components import lowest_connected
from mastering.engine.backends.dataset import dataset_of, in_memory, runs_of_rows
from mastering.engine.backends.shuffles import by_range, tables_in_order
from mastering.engine.blocking import key_join
from mastering.engine.blocking.model import BlockingModel, Clause, Equal, Prefix
from mastering.engine.blocking.stage import find_pairs
from mastering.engine.clustering.stage import Scores, cluster_records
from mastering.engine.comparing.stage import index_records
from mastering.engine.core.arrays import first_positions, renumber
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import gather
from mastering.engine.identity.entity_ids import assign_ids
from mastering.engine.identity.stage import identify
from mastering.engine.preparing.prepare import prepare
from mastering.engine.preparing.stage import prepare_records
from tests.engine.made_up import index_of, records_of


def divided(backend, records, count=5):
    return dataset_of(
        backend, backend.distribute(map(records.take, runs_of_rows(len(records), count)))
    )


def blank(backend, size, count):
    return divided(backend, records_of(a={"name": [None] * size}), count)


def pairs_found(backend, index, model):
    records = index_records(divided(backend, index.records))
    return Pairs.union(find_pairs(records, model).pairs.collect())


@pytest.mark.parametrize("in_rounds", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_components_are_those_of_networkx(backend, seed, in_rounds):
    """Odd seeds have one chain through all but a few records, which takes the most rounds."""
    if in_rounds:
        backend.partition_bytes = 1
    random = np.random.default_rng(seed)
    order = random.permutation(600)[:590]
    ends = np.array([order[:-1], order[1:]]) if seed % 2 else random.integers(600, size=(2, 330))
    ends = ends[:, ends[0] != ends[1]]
    links = backend.distribute(Pairs.of(*each) for each in np.array_split(ends, 3, axis=1))
    expected = np.arange(600)
    for component in nx.connected_components(nx.Graph(ends.T.tolist())):
        expected[[*component]] = min(component)
    assert lowest_connected(blank(backend, 600, 10), links).whole().tolist() == expected.tolist()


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


def test_a_huge_block_is_shared_out_and_loses_no_pair(backend, skewed, monkeypatch):
    runs, pairs_of = [], key_join.Runs.pairs
    monkeypatch.setattr(
        key_join.Runs, "pairs", lambda run: runs.append(pairs_of(run)) or pairs_of(run)
    )
    index = index_of(["b"], **skewed)
    model = BlockingModel((Clause((Equal("city"),)), Clause((Prefix("name", 2), Equal("city")))))
    pairs = pairs_found(backend, index, model)
    cities = [*skewed["a"]["city"], *skewed["b"]["city"]]
    expected = [
        (a, b) for a, b in combinations(range(300), 2) if cities[a] == cities[b] and a < 150
    ]
    assert [*zip(pairs.left, pairs.right, strict=True)] == expected
    assert max(map(len, runs)) < len(expected) / 6


def test_a_block_past_the_budget_is_refused_before_its_pairs_are_made(backend, skewed, monkeypatch):
    monkeypatch.delattr(key_join.Runs, "pairs")
    model = BlockingModel((Clause((Equal("name"),)), Clause((Equal("city"),))), pair_budget=5_000)
    with pytest.raises(InputError, match=r"budget of 5,000 .* Clause 2 \(same city\)"):
        pairs_found(backend, index_of(**skewed), model)


def test_a_value_that_is_shared_only_across_parts_counts_as_bad(backend):
    names = [f"{a}{b}ina" for a in "BCDFG" for b in "aeiou"] * 200
    phones = ["212 867 5309" if n % 199 == 0 else f"312 555 {n:04}" for n in range(len(names))]
    originals = records_of(a={"first_name": names, "phone": phones})
    parts = prepare_records(divided(backend, originals)).partitions.collect()
    reasons = [reason for each in parts for reason in each.ignored["reason"].to_pylist()]
    assert reasons.count("shared by many people") == 26
    phones = pa.concat_arrays([each.records.values["phone"] for each in parts])
    assert phones == prepare(originals).records.values["phone"]


def test_ranges_are_in_order_and_even_however_the_keys_crowd(backend):
    keys = np.random.default_rng(0).permutation(np.arange(100_000) ** 2)
    parts = backend.distribute(map(Pairs, np.split(keys, [10, 10, 90_000])))
    found = by_range(parts, lambda own: own.keys).collect()
    assert np.concatenate([each.keys for each in found]).tolist() == sorted(keys)
    assert max(map(len, found)) < 30_000


def test_a_large_table_comes_in_order_and_in_small_pieces(backend, monkeypatch):
    monkeypatch.setattr(shuffles, "_BYTES_A_RANGE", 80_000)
    keys = np.random.default_rng(0).integers(50_000, size=100_000)
    parts = [np.sort(each) for each in np.split(keys, [0, 60_000])]
    keyed = backend.distribute((each, pa.table({"key": each})) for each in parts)

    found = tables_in_order(keyed).collect()

    assert pa.concat_tables(found)["key"].to_pylist() == sorted(keys)
    assert max(map(len, found)) < 15_000


@pytest.mark.parametrize("seed", range(8))
def test_ids_are_handed_on_as_on_one_machine(backend, seed):
    """Few ids among many clusters make for long chains of rival claims."""
    random, records = np.random.default_rng(seed), blank(backend, 200, 5)
    cluster_of = renumber(random.integers(90, size=200))
    first_of = first_positions(cluster_of)
    claimed, before = (
        pa.array([f"E{n}" for n in random.integers(30 * (seed + 1), size=200)], mask=is_new)
        for is_new in random.random((2, 200)) < [[0.7], [0.3]]
    )
    retired = pa.array([[f"R{n}" for n in {*random.integers(40, size=x % 3)}] for x in range(200)])
    firsts, *claims = map(records.divided, (first_of, claimed, retired, before))

    found, minted = identify(firsts, claims, 500)

    ids, last = assign_ids(cluster_of, [claimed, retired, before], 500)
    assert (found.whole(), minted) == (ids.take(cluster_of), last)


def test_a_far_record_with_two_separation_keys_counts_in_the_review(backend):
    random, size = Random(0), 600
    records = records_of(a={"site": ["x"] * size}, tags={"site": Tag.SEPARATION_KEY})
    owners = np.array(sorted(random.choices(range(size), k=400)))
    sites = pa.array([str(random.randrange(120)) for _ in owners])
    records.values["site"] = gather(owners, sites, size)
    left = np.array(random.sample(range(size // 2), 200))
    pairs = Pairs.of(left, left + size // 2)
    scored = Scored(pairs, np.array([random.choice([0.1, 0.3, 0.6]) for _ in left]))

    def review(records):
        pieces = records.backend.distribute(scored.take(np.arange(n, 200, 7)) for n in range(7))
        clusters = cluster_records(records, Scores(pieces, 0.7), Decisions({}))
        return pa.concat_tables(clusters.to_review().collect())

    whole = review(in_memory(records))
    assert 10 < len(whole) < (scored.scores > 0.2).sum()
    assert review(divided(backend, records)) == whole
