import pickle
import random

import numpy as np
import pytest

from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.learning.dedupe_adapter import DisagreementSampler, learn_rules
from mastering.engine.learning.learner import Learner
from tests.engine.made_up import candidates_of, index_of


def test_dedupes_picks_are_asked_and_would_not_be_without_it(town, monkeypatch):
    learner, picks, picked = Learner(town.candidates, seed=0), DisagreementSampler.picks, set()

    def watched(sampler, candidates, *others):
        for at in picks(sampler, candidates, *others):
            rows = candidates.pairs.left[at], candidates.pairs.right[at]
            picked.add(RefPair.of(*map(town.records.ref, rows)))
            yield at

    monkeypatch.setattr(DisagreementSampler, "picks", watched)
    asked = learner.questions(Decisions({}), 10)
    monkeypatch.setattr(DisagreementSampler, "picks", lambda *_: iter(()))
    asked_anyway = learner.questions(Decisions({}), 10)

    assert len(picked.intersection(asked).difference(asked_anyway)) >= 2


@pytest.mark.parametrize(
    ("is_match", "reason"),
    [([True, True], "a match and a distinct pair"), ([True, False], "none of its rules covers")],
)
def test_it_says_why_it_picks_nothing(is_match, reason, caplog):
    names = [f"{first}{second}ndersen" for first in "abc" for second in "aeiou"]
    candidates = candidates_of(index_of(a={"name": names}))
    sampler = DisagreementSampler(candidates.index, seed=0)

    assert not [*sampler.picks(candidates, np.arange(2, 5), np.arange(2), np.array(is_match), 0)]
    assert reason in caplog.text


def test_the_global_generators_neither_move_nor_matter(town, answers):
    def states():
        return pickle.dumps((random.getstate(), np.random.get_state()))

    matches, outcomes = Decisions(answers).among(town.records).matches, []
    for _ in range(2):
        random.random()
        before = states()
        questions = Learner(town.candidates, seed=0).questions(Decisions({}), 10)
        outcomes.append((questions, learn_rules(town.candidates.index, matches, seed=0)))
        assert states() == before
    assert outcomes[0] == outcomes[1]
