from itertools import combinations, islice

import numpy as np
import pytest

from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.pairs import Pairs
from mastering.engine.learning.learner import Learner
from mastering.engine.learning.merges import doubtful_merges, unconfirmed_merges
from mastering.engine.learning.one_to_one import Competition
from tests.engine.made_up import candidates_of, index_of, records_of

# Two groups of ten. Records 0 and 10 are their centres, and 9 hangs on by one pair.
GROUP_OF = np.repeat([0, 1], 10)
TIES = dict.fromkeys([*combinations(range(9), 2), *combinations(range(10, 20), 2)], 0.9)
TIES |= {(0, 9): 0.9, (10, 11): 1.0, (10, 12): 1.0}


def scored(scores):
    scores = dict(sorted(scores.items()))
    return Pairs.of(*np.array([*scores]).T), np.array([*scores.values()])


def rows(keys):
    return [divmod(key, 1 << 32) for key in keys]


def test_the_same_answers_and_seed_give_the_same_questions(town, answers):
    assert list(town.answers(20)) == list(islice(answers, 20))


def test_questions_are_new_and_no_two_touch_one_cluster(town, answers):
    questions = Learner(town.candidates, seed=0).questions(Decisions(answers), 30)

    cluster_of = town.matches(answers).clustering.cluster_of
    touched = [each for pair in questions for each in set(cluster_of[town.records.rows_of(pair)])]
    assert len(questions) == 30
    assert not answers.keys() & questions
    assert len(touched) == len(set(touched))


def test_no_exact_copy_of_an_answered_pair_is_asked():
    names = [
        f"{given} {surname}" for given in ("Ada", "Adda", "Hugo") for surname in ("Quill", "Tern")
    ]
    candidates = candidates_of(index_of(a={"name": names * 3}))
    learner, answers = Learner(candidates, seed=0), {}

    while questions := learner.questions(Decisions(answers), 4):
        answers |= dict.fromkeys(questions, Verdict.UNSURE)

    asked = [tuple(sorted(int(ref.id) % len(names) for ref in pair)) for pair in answers]
    ends = zip(candidates.pairs.left % len(names), candidates.pairs.right % len(names), strict=True)
    assert sorted(asked) == sorted({tuple(sorted(each)) for each in ends})


def test_questions_bring_both_verdicts(answers):
    assert 20 <= [*answers.values()].count(Verdict.MATCH) <= 80


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ({(9, 10): Verdict.MATCH}, [(0, 10)]),
        ({(0, 11): Verdict.MATCH}, []),
        ({(9, 10): Verdict.MATCH, (0, 10): Verdict.MATCH}, []),
        ({(9, 10): Verdict.MATCH, (0, 10): Verdict.DISTINCT}, []),
        ({(9, 10): Verdict.MATCH, (0, 10): Verdict.UNSURE}, []),
    ],
    ids=["by a stray", "by typical records", "confirmed", "refused", "passed over"],
)
def test_a_merge_of_large_groups_is_asked_about_until_it_is_confirmed(verdicts, expected):
    records = records_of(a={"name": [None] * 20})
    named = {RefPair.of(*map(records.ref, pair)): said for pair, said in verdicts.items()}

    asked = unconfirmed_merges(*scored(TIES), GROUP_OF, Decisions(named).among(records))

    assert rows(asked) == expected


def test_the_merge_with_most_at_stake_is_asked_first_by_its_best_pair():
    pairs, scores = scored(TIES | {(1, 11): 0.1, (2, 12): 0.2, (20, 21): 0.4})
    cluster_of = np.append(GROUP_OF, [2, 3])

    assert rows(doubtful_merges(pairs, scores, cluster_of, Pairs.union([]))) == [(2, 12), (20, 21)]
    assert rows(doubtful_merges(pairs, scores, cluster_of, scored({(3, 13): 0})[0])) == [(20, 21)]


def test_competitors_for_one_place_share_their_odds():
    records = records_of(["b"], a={"name": ["x"]}, b={"name": ["x", "x"]})
    pairs, log_odds = scored({(0, 1): np.log(6), (0, 2): np.log(3)})

    assert Competition(records, pairs).scores(log_odds) == pytest.approx([0.6, 0.3])
