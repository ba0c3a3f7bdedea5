from datetime import timedelta
from functools import partial
from unittest.mock import Mock

import pytest
from django.utils import timezone

from labeling.pairs.models import Answer, Label, Question
from labeling.pairs.services import waking
from labeling.pairs.side_by_side import Line, SideBySide
from labeling.training.jobs import Ranker, rank_questions
from mastering.blocking.models import PairRun
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.records import RecordRef
from mastering.projects.models import Project
from tests.app.people import pair_form

PAIR = (("people", "1"), ("people", "2"))
PAIR_FORM = pair_form(PAIR)


def queue():
    return [question.pair for question in Question.objects.filter(is_open=True).order_by("rank")]


def verdicts(person):
    return [row["verdict"] for row in person.export("labels.csv")]


def test_a_question_shows_both_records_as_they_were_uploaded(curator, with_four_records):
    question = curator.call("post", "questions/next/").json()
    names = {"1": "Ann Lee", "2": "Ann Lea", "3": "Anne Lee", "4": "Bo Lee"}
    for record in (question["left"], question["right"]):
        assert record["values"] == {"name": names[record["id"]], "city": "Oslo"}


def test_two_people_get_different_questions_and_keep_them(curator, verifier, with_pairs):
    mine = curator.question()
    assert verifier.question() != mine
    assert curator.question() == mine


def test_an_abandoned_question_goes_to_someone_else(curator, verifier, with_pairs):
    abandoned = curator.question()
    Question.objects.exclude(leased_to=None).update(
        leased_until=timezone.now() - timedelta(seconds=1)
    )
    assert verifier.question() == abandoned


def test_even_unverified_answers_change_the_questions(curator, customers, project, with_pairs):
    first_choice = queue()
    for _ in range(10):
        left, right = pair = curator.question()
        same = customers.person_of[left] == customers.person_of[right]
        curator.answer(pair, "match" if same else "distinct")
    rank_questions(project.pk)
    assert set(queue()) - set(first_choice)
    assert not set(queue()) & {answer.pair for answer in Answer.objects.all()}


def test_answers_that_come_together_wake_the_learner_once_and_a_later_one_again(monkeypatch):
    timers, app, project = [], Mock(), Project(pk=1_000)  # other tests may still wake theirs
    monkeypatch.setattr(waking, "current_app", app)
    monkeypatch.setattr(
        waking,
        "Timer",
        lambda _, send, args: Mock(start=lambda: timers.append(partial(send, *args))),
    )
    app.send_task.side_effect = OSError("The broker is away")
    for _ in range(2):
        waking.wake_learner(project)
        waking.wake_learner(project)
        assert len(timers) == 1
        timers.pop()()
    assert [each.args[1] for each in app.send_task.call_args_list].count([project.pk]) == 2


def test_an_answer_and_the_next_question_take_few_trips_to_the_database(
    curator, with_pairs, django_assert_max_num_queries
):
    pair = curator.question()
    with django_assert_max_num_queries(21):  # with BEGIN and COMMIT
        assert curator.answer(pair, "match").status_code == 201
        assert curator.question()


def test_without_the_learner_every_pair_is_asked_once_and_then_none(curator, with_four_records):
    asked = []
    while (pair := curator.question()) and len(asked) < 10:
        asked.append(pair)
        curator.answer(pair, "unsure")
    assert len(asked) == len(set(asked)) == with_four_records["pairs"] == 6


def test_the_learner_passes_over_answers_on_a_source_that_is_newer_than_the_pairs(
    manager, project, with_four_records
):
    manager.upload("late", "name\nAnn\n")
    manager.answer((("late", "1"), ("people", "1")), "match")
    Question.objects.all().delete()
    rank_questions(project.pk)
    assert queue()


def test_an_answer_becomes_a_label_only_when_verified(curator, verifier, with_four_records):
    assert curator.answer(PAIR, "match", verified=True).status_code == 403
    assert not Answer.objects.exists()
    assert curator.answer(PAIR, "match").status_code == 201
    assert verdicts(curator) == []
    assert verifier.call("get", "answers/unverified/").json()["results"][0]["username"] == "curator"
    assert "Confirm match" in verifier.page("verify/").text

    verifier.page("verify/label/", {**PAIR_FORM, "verdict": "distinct"})
    assert verdicts(curator) == ["distinct"]
    assert verifier.call("get", "answers/unverified/").json()["count"] == 0
    assert Answer.objects.get().verdict == "match"


def test_someone_who_works_alone_is_verified_as_they_answer(manager, with_four_records):
    manager.page("label/answer/", {**PAIR_FORM, "verdict": "match"})
    assert verdicts(manager) == ["match"]


def test_an_answer_sent_twice_in_either_order_is_stored_once(verifier, with_four_records):
    verifier.answer(PAIR, "match", verified=True)
    verifier.answer(PAIR[::-1], "match", verified=True)
    assert (Answer.objects.count(), Label.objects.count()) == (1, 1)


def test_a_new_label_says_whose_it_replaces_and_the_old_one_stays(
    manager, verifier, with_four_records
):
    manager.answer(PAIR, "match", verified=True)
    page = verifier.page("verify/label/", {**PAIR_FORM, "verdict": "distinct"}).text
    assert "replaces manager&#x27;s earlier label, match" in page
    assert verdicts(manager) == ["distinct"]
    assert Label.objects.count() == 2


def test_a_curator_cannot_overrule_a_label(curator, verifier, with_four_records):
    verifier.answer(PAIR, "match", verified=True)
    curator.answer(PAIR, "distinct")
    assert verdicts(curator) == ["match"]


def test_a_pair_verified_as_unsure_has_no_label(verifier, with_four_records):
    verifier.answer(PAIR, "unsure", verified=True)
    assert verdicts(verifier) == []
    assert verifier.call("get", "answers/unverified/").json()["count"] == 0


@pytest.mark.parametrize(
    ("pair", "verdict", "cause"),
    [
        ((PAIR[0], ("people", "99")), "match", "no record"),
        ((PAIR[0], ("nowhere", "1")), "match", "nowhere"),
        ((PAIR[0], PAIR[0]), "match", "two different records"),
        (PAIR, "maybe", "not a valid choice"),
    ],
)
def test_a_wrong_answer_is_refused_with_its_cause(curator, with_four_records, pair, verdict, cause):
    response = curator.answer(pair, verdict)
    assert response.status_code == 400
    assert cause in response.text
    assert not Answer.objects.exists()


@pytest.mark.parametrize(
    ("left", "right", "marked", "relation"),
    [
        ("12 Elm Street", "14 elm street", ["2", "4"], "different"),
        ("Jonathan Oak", "Jonathon Elm", ["a", "Oak", "o", "Elm"], "different"),
        ("5", "-5", ["-"], "different"),
        ("Ann Lee", "ANN LEE", [], "same"),
        ("Ann", "", [], "missing"),
    ],
)
def test_only_the_characters_that_differ_are_marked(left, right, marked, relation):
    line = Line.of("address", left, right)
    assert [span.text for side in line.sides for span in side if span.differs] == marked
    assert ["".join(span.text for span in side) for side in line.sides] == [left, right]
    assert line.relation == relation


def test_values_are_marked_as_different_only_if_they_differ_once_cleaned(manager, project):
    def shown(other):
        pair = RefPair.of(RecordRef("p", "1"), RecordRef("p", other))
        return {
            x.attribute: (x.relation, *(y.text for y in x.left + x.right if y.differs))
            for x in SideBySide.of(project, pair).lines
        }

    rows = [
        "full name,phone,address,email",
        "John Smith Jr.,(312) 555-0142,12 W Elm Street,js@example.org",
        "John Smith Jr,312.555.0142,12 W. Elm St.,n/a",
        "John Smith Sr.,312.555.0143,14 W. Elm St.,JS@example.org",
    ]
    manager.upload("p", "\n".join(rows))
    manager.set_rules(matching={"method": "rules", "rules": ["phone"]})
    manager.job("cluster-runs/")
    alike = dict.fromkeys(["full name", "phone", "address"], ("equivalent",))
    assert shown("2") == alike | {"email": ("missing",)}
    assert shown("3") == {
        "full name": ("different", "J", "S"),
        "phone": ("different", "2", "3"),
        "address": ("different", "2", "4"),
        "email": ("same",),
    }


def test_the_desk_says_to_stop_once_the_last_ten_answers_have_changed_little(
    manager, project, customers, with_pairs
):
    ranker = Ranker(PairRun.current(project))
    assert "0 of about 30 answers" in manager.page("label/").text
    for count in range(10, 101, 10):
        for _ in range(10):
            pair = manager.question()
            is_match = len({customers.person_of[each] for each in pair}) == 1
            manager.answer(pair, "match" if is_match else "distinct")
        ranker.rank()
        page = manager.page("label/").text
        assert "The last 10 answers moved" in page
        if "You can stop here" in page:
            break
        assert f"{count} of about {max(count + 10, 30)} answers" in page
    assert 30 <= count < 100
