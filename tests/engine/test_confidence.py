from dataclasses import replace
from itertools import combinations
from math import exp, log
from statistics import mean

import numpy as np
import pytest

from mastering.engine.clustering.review import pairs_in_doubt
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import RecordRef
from mastering.engine.identity.confidence import by_weakest_record, certainty_table
from tests.engine.made_up import records_of

UNDECIDED = Decisions({})
CHAIN = {(0, 1): 0.9, (0, 2): 0.1, (1, 2): 0.9, (2, 3): 0.4}


def refs(*rows):
    return [RecordRef("a", str(row)) for row in rows]


def said(one, other, verdict):
    return Decisions({RefPair.of(*refs(one, other)): verdict})


def certainty(scores, cluster_of, decisions=UNDECIDED, leader_of=None):
    cluster_of = np.array(cluster_of)
    records = replace(records_of(a={"name": ["x"] * len(cluster_of)}), leader_of=leader_of)
    pairs = Pairs.of(*np.array(sorted(scores)).T)
    scored = Scored(pairs, np.array([scores[each] for each in sorted(scores)]))
    review = pairs_in_doubt(records, scored, cluster_of, decisions.among(records), 0.7)
    return certainty_table(records, scored, cluster_of, decisions, review)


def confidence(*arguments, **options):
    return certainty(*arguments, **options)["confidence"].to_pylist()


@pytest.mark.parametrize("seed", range(3))
def test_a_merged_record_has_the_mean_log_odds_of_its_pairs_inside(seed):
    random = np.random.default_rng(seed)
    cluster_of = np.repeat(np.arange(4), [2, 3, 5, 2])
    scores = {pair: random.uniform(0.01, 0.99) for pair in combinations(range(12), 2)}

    def expected(row):
        inside = [
            x for pair, x in scores.items() if row in pair and len({*cluster_of[[*pair]]}) < 2
        ]
        return 1 / (1 + exp(-mean(log(x / (1 - x)) for x in inside)))

    assert confidence(scores, cluster_of) == pytest.approx([*map(expected, range(12))], abs=1e-4)


def test_a_record_alone_is_in_doubt_until_its_likely_match_is_ruled_out():
    assert confidence(CHAIN, [0, 0, 0, 1, 2]) == [0.5, 0.9, 0.5, 0.6, 1]
    assert confidence(CHAIN, [0, 0, 0, 1, 2], said(0, 3, Verdict.DISTINCT))[3] == 1


def test_records_that_are_surely_the_same_count_as_one():
    assert confidence(CHAIN, [0, 0, 0, 1], said(0, 2, Verdict.MATCH))[:3] == [0.9] * 3
    assert confidence({(0, 1): 0.1}, [0, 0], said(0, 1, Verdict.MATCH)) == [1, 1]
    assert confidence({(0, 2): 0.8}, [0, 0, 0], leader_of=np.array([0, 0, 2])) == [0.8] * 3


def test_a_cluster_is_approved_only_while_it_has_just_the_approved_records():
    whole = certainty(CHAIN, [0, 0, 0, 1], Decisions({}, movable=[refs(2, 1, 0)])).to_pydict()
    assert whole["cluster_approved"] == [True, True, True, False]
    assert whole["confidence"] == [1, 1, 1, 0.6]
    joined = certainty(CHAIN, [0, 0, 0, 1], Decisions({}, locks=[refs(0, 1)])).to_pydict()
    assert not any(joined["cluster_approved"])
    assert joined["confidence"][:3] == [1, 1, 0.9]


def test_a_cluster_is_as_sure_as_its_weakest_record():
    cluster_of = np.array([1, 1, 1, 0])
    weakest = by_weakest_record(certainty(CHAIN, cluster_of), cluster_of).to_pydict()
    assert (weakest["cluster_size"], weakest["confidence"]) == ([1, 3], [0.6, 0.5])
