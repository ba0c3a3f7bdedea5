"""No exact copy of an answered pair is asked, whoever queued it and whenever."""

from itertools import combinations

import pytest

from labeling.pairs.models import Answer, Question, Why
from labeling.pairs.services import copies
from labeling.pairs.services.questions import assign_pairs, lease_questions, replace_suspects
from labeling.pairs.services.verifying import verify_pairs
from labeling.training.jobs import rank_questions
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.records import RecordRef
from tests.app.remembering import remembered
from tests.app.test_refresh import as_csv

pytestmark = pytest.mark.slow

NAMES = ("Ann Lee", "Anne Lee", "Ann Lea", "Bo Lee", "Bob Lee")
COPIES = 8


def kind_of(pair):
    return tuple(sorted(key[0] for _, key in pair))


def pair_of(one, other):
    return RefPair.of(RecordRef("p", one), RecordRef("p", other))


@pytest.fixture(autouse=True)
@remembered
def with_copies(manager):
    """An id is the name's number and the copy's. Copies are the same only once they are cleaned."""
    rows = [
        {"id": f"{number}-{copy}", "name": name.upper() if copy % 2 else name, "city": "Oslo"}
        for number, name in enumerate(NAMES)
        for copy in range(COPIES)
    ]
    manager.upload("p", as_csv(rows), id_column="id")
    model = {
        "clauses": [{"terms": [{"kind": "equal", "attribute": "city"}]}],
        "group_identical": False,
    }
    assert manager.call("put", "blocking-model/", model).status_code == 200
    assert manager.job("pair-runs/")["result"]["pairs"] == len([*combinations(rows, 2)])


@pytest.mark.parametrize("learner", ["lags", "keeps up"])
@pytest.mark.parametrize("with_review", [False, True])
def test_a_quick_curator_is_asked_each_kind_of_pair_once(
    manager, curator, project, learner, with_review
):
    if with_review:
        manager.set_rules(matching={"threshold": 0.99})
        manager.job("cluster-runs/")
    asked = []
    while pair := curator.question():
        assert kind_of(pair) not in asked
        asked.append(kind_of(pair))
        assert curator.answer(pair, "unsure").status_code == 201
        if learner == "keeps up":
            rank_questions(project.pk)
    assert len(asked) == len(NAMES) * (len(NAMES) + 1) // 2


@pytest.mark.parametrize("by", ["answer", "label"])
def test_a_leased_question_goes_once_a_copy_is_answered(manager, curator, by):
    held = curator.question()
    left, right = kind_of(held)
    copy = next(x for n in range(3) if (x := pair_of(f"{left}-{n}", f"{right}-{n + 3}")) != held)
    if by == "answer":
        manager.answer(copy, "match")
    else:
        verify_pairs(manager.member, {copy: Verdict.MATCH})
    assert kind_of(curator.question()) != kind_of(held)


def test_the_desk_holds_no_two_copies_and_a_review_pair_goes_too(curator, project):
    pairs = [pair_of("0-0", "1-0"), pair_of("0-1", "1-1")]
    replace_suspects(project, dict.fromkeys(pairs, ""))
    first, second = (each.question for each in lease_questions(curator.member, 2))
    assert kind_of(first.pair) == ("0", "1") != kind_of(second.pair)
    curator.answer(first.pair, "match")
    curator.question()
    assert not Question.objects.filter(is_open=True, why=Why.SUSPECT).exists()


def test_an_assigned_copy_is_still_asked(manager, curator):
    curator.answer(pair_of("0-0", "1-0"), "match")
    assign_pairs(manager.member, curator.user.username, [pair_of("0-1", "1-1")])
    assert curator.question() == pair_of("0-1", "1-1")


def test_asking_and_answering_a_queued_question_read_no_records(manager, monkeypatch):
    monkeypatch.delattr(copies, "_values_of")
    assert manager.answer(manager.question(), "match").json()["verified"]


def test_the_learner_gives_keys_to_answers_that_have_none(curator, project):
    curator.answer(pair := pair_of("0-0", "1-0"), "match")
    Answer.objects.update(copy_key=None)
    rank_questions(project.pk)
    assert Answer.objects.get().copy_key == copies.copy_keys(project, [pair])[pair]
