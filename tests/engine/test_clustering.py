import random
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from mastering.engine.clustering.closure import unscored_within
from mastering.engine.clustering.cluster import cluster
from mastering.engine.clustering.groups import Groups, Veto
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.schema import Tag
from mastering.engine.preparing.prepare import prepare
from tests.engine.made_up import records_of

KEYS = {"account": Tag.FOREIGN_KEY, "passport": Tag.SEPARATION_KEY}


def clustered(records, scores=None, verdicts=None, locks=()):
    scores = dict(sorted((scores or {}).items()))
    pairs = Pairs.of(*np.array([*scores], int).reshape(-1, 2).T)
    decisions = Decisions(
        {RefPair.of(*map(records.ref, rows)): said for rows, said in (verdicts or {}).items()},
        [[records.ref(row) for row in lock] for lock in locks],
    )
    return cluster(records, pairs, np.array([*scores.values()]), decisions.among(records), 0.5)


def blank(size):
    return {"name": [None] * size}


def test_one_weak_link_does_not_chain_two_entities():
    scores = {
        pair: 0.99 if pair[0] // 3 == pair[1] // 3 else 0.05 for pair in combinations(range(6), 2)
    }
    scores[2, 3] = 0.8
    assert clustered(records_of(a=blank(6)), scores).cluster_of.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("seed", range(25))
def test_random_decisions_hold_or_are_reported(seed):
    chance = random.Random(seed)
    records = records_of(["b"], a=blank(10), b=blank(6))
    everything = list(combinations(range(16), 2))
    scores = {pair: chance.random() for pair in chance.sample(everything, 50)}
    verdicts = {
        pair: chance.choice([Verdict.MATCH, Verdict.DISTINCT])
        for pair in chance.sample(everything, 12)
    }
    result = clustered(records, scores, verdicts)
    cluster_of, lost = (
        result.cluster_of,
        {tuple(records.rows_of([each.left, each.right])) for each in result.overruled},
    )

    assert len(set(cluster_of[10:])) == 6
    for (left, right), verdict in verdicts.items():
        wanted = verdict is Verdict.MATCH and (left, right) not in lost
        assert (cluster_of[left] == cluster_of[right]) == wanted
    links = nx.Graph([pair for pair in everything if scores.get(pair, 0) > 0.5 or pair in verdicts])
    assert all(
        nx.has_path(links, *pair) for pair in everything if len(set(cluster_of[[*pair]])) == 1
    )


@pytest.mark.parametrize("seed", range(5))
def test_merging_sure_components_at_once_gives_what_the_rounds_give(seed, monkeypatch):
    chance, keys = random.Random(seed), [None] * 12 + ["1", "2"]
    names = ["Al Roy"] * 8 + ["Al Roy Jr", "Al Roy Sr"]
    drawn = {"full_name": names, "account": keys, "passport": keys}
    a, b = ({x: chance.choices(drawn[x], k=size) for x in drawn} for size in (105, 15))
    records = prepare(records_of(["b"], tags=KEYS, a=a, b=b)).records
    rows = chance.sample(range(120), 120)
    pairs = [x for at in range(0, 120, 3) for x in combinations(sorted(rows[at : at + 3]), 2)]
    scores = {pair: chance.uniform(0.4, 1) for pair in pairs}
    verdicts = dict.fromkeys(chance.sample(pairs, 5), Verdict.DISTINCT)
    at_once = clustered(records, scores, verdicts).cluster_of

    monkeypatch.setattr(Groups, "merge_unopposed", lambda _, __, wanted: np.zeros_like(wanted))
    assert at_once.tolist() == clustered(records, scores, verdicts).cluster_of.tolist()


def test_approved_clusters_never_meet_and_a_match_between_them_is_reported():
    result = clustered(
        records_of(a=blank(4)), {(1, 2): 1.0}, {(0, 3): Verdict.MATCH}, [[0, 1], [2, 3]]
    )
    assert result.cluster_of.tolist() == [0, 0, 1, 1]
    assert [each.by for each in result.overruled] == [Veto.LOCK]


def test_a_foreign_key_joins_records_whatever_they_score():
    records = records_of(tags=KEYS, a={"account": ["x", "y", "x", None, "x", None]})
    assert clustered(records, {(0, 2): 0.0}).cluster_of.tolist() == [0, 1, 0, 2, 0, 3]


def test_a_separation_key_outranks_scores_and_foreign_keys_but_not_a_person():
    records = records_of(
        tags=KEYS, a={"account": ["x"] * 3 + [None], "passport": ["1", "2", "1", "3"]}
    )
    assert clustered(records, {(1, 3): 1.0}).cluster_of.tolist() == [0, 1, 0, 2]
    assert clustered(records, {}, {(1, 3): Verdict.MATCH}).cluster_of.tolist() == [0, 1, 0, 1]


def test_in_a_huge_group_each_record_meets_a_bounded_number_of_others():
    chain = Pairs.of(np.arange(9_999), np.arange(1, 10_000))
    assert 110_000 < len(unscored_within(np.zeros(10_000, int), chain, seed=0)) <= 120_000
    small = unscored_within(np.array([0, 0, 0, 0, 1]), Pairs.of(np.arange(3), np.arange(1, 4)), 0)
    assert [*zip(small.left, small.right, strict=True)] == [(0, 2), (0, 3), (1, 3)]


@pytest.mark.parametrize(("size", "clusters"), [(1, 2), (8, 1)])
def test_many_pairs_merge_on_a_mean_score_that_two_would_not(size, clusters):
    """Both times one sure pair connects the two groups."""
    scores = {
        pair: 0.3 if pair[0] < 2 <= pair[1] else 1 for pair in combinations(range(2 + size), 2)
    }
    found = clustered(records_of(a=blank(2 + size)), scores | {(0, 2): 0.55})

    assert found.cluster_of.max() + 1 == clusters
