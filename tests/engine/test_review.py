from dataclasses import replace

import numpy as np
import pytest

from mastering.engine.clustering.related import Related
from mastering.engine.clustering.review import pairs_in_doubt
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.pairs import Pairs, Scored, split_keys
from mastering.engine.core.records import RecordRef
from mastering.engine.core.schema import Tag
from tests.engine.made_up import records_of

NAMES = list("abcdefg")
CLUSTER_OF = np.array([0, 0, 0, 0, 0, 1, 1])
"""The pair that the tests ask about is 0 and 5, and what forbids it is about 4 and 6."""
UNDECIDED = Decisions({})


def ref(row):
    return RecordRef("a", str(row))


def said(one, other, verdict):
    return {RefPair.of(ref(one), ref(other)): verdict}


def reviewed(scores, cluster_of, decisions=UNDECIDED, threshold=0.7, records=None, related=None):
    records = records or records_of(a={"name": NAMES})
    pairs = Pairs.of(*np.array(sorted(scores)).T)
    scored = Scored(pairs, np.array([scores[each] for each in sorted(scores)]))
    constraints = decisions.among(records)
    found = pairs_in_doubt(records, scored, np.array(cluster_of), constraints, threshold, related)
    return found.without(constraints.unsure)


def rows_of(keys):
    return [*zip(*(each.tolist() for each in split_keys(keys)), strict=True)]


def test_likely_pairs_between_clusters_come_likeliest_first_and_ties_by_record():
    scores = {(0, 1): 0.9, (0, 2): 0.2, (2, 3): 0.19, (3, 4): 0.5, (4, 5): 0.500001, (5, 6): 0.95}
    review = reviewed(scores, [0, 0, 1, 2, 3, 4, 5])
    assert rows_of(review.keys) == [(5, 6), (3, 4), (4, 5), (0, 2)]
    assert review.table(records_of(a={"name": NAMES})).to_pylist()[2] == {
        "left_source": "a",
        "left_id": "4",
        "right_source": "a",
        "right_id": "5",
        "score": 0.5,
    }


def test_a_lower_threshold_lowers_the_bar():
    assert rows_of(reviewed({(0, 5): 0.1, (0, 6): 0.09}, CLUSTER_OF, threshold=0.1).keys) == [
        (0, 5)
    ]


DECISIONS = {
    "a distinct": (Decisions(said(4, 6, Verdict.DISTINCT)), 0),
    "a split": (Decisions({}, implied=said(4, 6, Verdict.DISTINCT)), 0),
    "a match that awaits a run": (Decisions(said(4, 6, Verdict.MATCH)), 0),
    "unsure of this pair": (Decisions(said(0, 5, Verdict.UNSURE)), 0),
    "unsure of another": (Decisions(said(4, 6, Verdict.UNSURE)), 1),
    "two locks": (Decisions({}, locks=[[ref(4)], [ref(6)]]), 0),
    "one lock": (Decisions({}, locks=[[ref(4)]], movable=[[ref(6)]]), 1),
}


@pytest.mark.parametrize(("decisions", "count"), DECISIONS.values(), ids=DECISIONS)
def test_what_people_settled_is_not_reviewed(decisions, count):
    assert len(reviewed({(0, 5): 0.5}, CLUSTER_OF, decisions).keys) == count


@pytest.mark.parametrize(("last", "count"), [("x", 1), (None, 1), ("y", 0)])
def test_separation_keys_anywhere_in_the_clusters_count(last, count):
    columns = {"name": NAMES, "site": [None] * 4 + ["x", None, last]}
    records = records_of(a=columns, tags={"site": Tag.SEPARATION_KEY})
    assert len(reviewed({(0, 5): 0.5}, CLUSTER_OF, records=records).keys) == count


def test_a_duplicate_free_source_has_one_place_in_a_cluster():
    records = records_of(["b"], a={"name": NAMES[:2]}, b={"name": NAMES[:2]})
    review = reviewed({(0, 3): 0.6, (1, 3): 0.5}, [0, 1, 0, 2], records=records)
    assert rows_of(review.keys) == [(1, 3)]


def test_related_records_that_are_kept_apart_are_not_reviewed():
    records = records_of(a={"name": NAMES})
    related = Related.among(records, "", [RefPair.of(ref(4), ref(6))])
    assert not len(reviewed({(0, 5): 0.5}, CLUSTER_OF, related=related).keys)
    unrelated = replace(related, listed=Pairs.union([]))
    assert len(reviewed({(0, 5): 0.5}, CLUSTER_OF, related=unrelated).keys)


def test_one_question_is_enough_for_any_two_clusters():
    cluster_of = np.array([0, 0, 1, 2, 2, 3, 4])
    review = reviewed({(0, 2): 0.3, (1, 2): 0.4, (3, 5): 0.6, (5, 6): 0.5}, cluster_of)
    answered = Pairs.of(np.array([4]), np.array([5]))
    assert rows_of(review.best_between_clusters(cluster_of, answered)) == [(5, 6), (1, 2)]
