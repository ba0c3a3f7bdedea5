import numpy as np
import pytest

from mastering.engine.core.decisions import Decisions, Verdict
from mastering.engine.learning.learner import Learner
from mastering.engine.learning.stopping import Headway


@pytest.mark.parametrize(
    ("before", "after", "clustered", "moved"),
    [
        ("00012", "22210", 3, 0),
        ("00012", "00001", 4, 1),
        ("00000", "00011", 5, 2),
        ("000111", "001111", 6, 1),
    ],
    ids=["renumbered", "joined", "split", "moved"],
)
def test_a_record_counts_as_moved_once(before, after, clustered, moved):
    clusters = (np.array([*each], int) for each in (before, after))
    assert Headway.between(*clusters, 40) == (40, clustered, moved)


def test_a_learner_that_has_followed_the_answers_reports_what_a_new_one_does(town):
    learner, answers = Learner(town.candidates, seed=0), {}
    for _ in range(2):
        answers |= dict.fromkeys(learner.questions(Decisions(answers), 10), Verdict.MATCH)
    headway = learner.headway(Decisions(answers))
    assert headway == Learner(town.candidates, seed=0).headway(Decisions(answers))
    assert headway.moved > 0
