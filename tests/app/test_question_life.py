"""Each move of a question, with its undoing. tests/stateful/test_team.py mixes them at random."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from labeling.pairs.models import Answer, Question, Step, Why
from tests.app.people import pair_form, pair_of, pair_query, record_json
from tests.app.test_team import A, B, C, D, answer_all, labels

pytestmark = pytest.mark.usefixtures("with_four_records")


def at_desk(person, pair, verdict, **more):
    return person.page("label/answer/", {**pair_form(pair), "verdict": verdict, **more})


def press(person, move, page="label/", route="label/answer/"):
    """Does what the page's Undo or Redo offers."""
    offer = person.page(page).context["offers"][move]
    return person.page(route, {move: offer.key}).text


def assign(manager, person, pair):
    pairs = [{"left": record_json(pair[0]), "right": record_json(pair[1])}]
    manager.call("post", "assignments/", {"username": person.user.username, "pairs": pairs})


def waiting(verifier):
    return [(x["verdict"], x["comment"]) for x in verifier.results("answers/unverified/")]


def test_undoing_a_skip_takes_the_pair_back_unless_someone_else_has_it(curator, verifier):
    at_desk(curator, curator.question(), "match")
    at_desk(curator, skipped := curator.question(), "skip")
    assert "Undone: your skip of people" in press(curator, "undo")
    assert waiting(verifier) == [("match", "")]
    assert curator.question() == skipped != verifier.question()

    assert "Redone: your skip" in press(curator, "redo")
    Question.objects.filter(leased_to=verifier.user).delete()
    assert verifier.question() == skipped
    assert "Someone else has the pair now" in press(curator, "undo")
    assert skipped not in answer_all(curator)


@pytest.mark.parametrize("why", ["assigned", "returned"])
@pytest.mark.parametrize("how", ["skips", "is removed", "is deactivated"])
def test_a_persons_own_question_goes_to_someone_else(manager, curator, verifier, why, how):
    if why == "assigned":
        assign(manager, curator, (C, D))
    else:
        curator.answer((C, D), "match")
        verifier.about("answers/return/", (C, D))
    assert curator.question() == (C, D)
    assert (C, D) not in answer_all(verifier)
    if how == "skips":
        curator.about("questions/skip/", (C, D))
    elif how == "is removed":
        manager.call("delete", f"members/{curator.member.pk}/")
    else:
        curator.user.is_active = False
        curator.user.save()
    assert answer_all(verifier) == [(C, D)]


def test_a_change_keeps_the_comment_and_its_undoing_brings_the_answer_back(curator, verifier):
    at_desk(curator, (A, B), "match", comment="Same city")
    assert "Same city</textarea>" in curator.page(f"label/?{pair_query((A, B))}").text
    curator.answer((A, B), "distinct")
    assert waiting(verifier) == [("distinct", "Same city")]
    curator.about("answers/undo/", (A, B))
    assert waiting(verifier) == [("match", "Same city")]
    curator.about("answers/redo/", (A, B))
    assert waiting(verifier) == [("distinct", "Same city")]
    assert "cannot skip a pair that is answered" in curator.about("questions/skip/", (A, B)).text

    verifier.answer((A, B), "distinct", verified=True)
    assert "verifier has verified the pair" in curator.about("answers/undo/", (A, B)).text
    assert (A, B) not in answer_all(curator)


def test_a_returned_answer_comes_first_and_keeps_its_note(curator, verifier):
    def first():
        card = curator.page("label/").context["cards"][0]
        return card.shown.pair, card.note

    at_desk(curator, pair := first()[0], "match")
    verifier.about("answers/return/", pair, comment="See the names")
    returned = pair, "Your answer, match, was returned by verifier: See the names"
    assert first() == returned
    at_desk(curator, pair, "distinct")
    press(curator, "undo")
    assert first() == returned


def test_a_second_opinion_outlasts_an_undo_and_a_return(manager, curator, verifier):
    manager.call("put", "team/", {"overlap": 100, "opinions": 2})
    curator.answer(pair := curator.question(), "match")
    assert verifier.question() == pair
    curator.about("answers/undo/", pair)
    assert curator.question() == verifier.question() == pair != manager.question()
    curator.answer(pair, "match")
    manager.about("answers/return/", pair)
    curator.answer(pair, "distinct")
    assert verifier.question() == pair


def test_a_stale_card_is_refused_and_replaces_nothing(curator):
    first = curator.page("label/").context["cards"][0]
    at_desk(curator, first.shown.pair, "match", version=first.version)
    refused = at_desk(curator, first.shown.pair, "distinct", version=first.version)
    assert "You have answered the pair already: match." in refused.text
    assert Answer.objects.filter(verdict="distinct").count() == 0

    asked = curator.call("post", "questions/next/")
    body = {**asked.json(), "verdict": "match"}
    route, seen = f"/api/v1/projects/{curator.project.pk}/labels/", {"If-Match": asked["ETag"]}
    statuses = [curator.api.post(route, body, "json", headers=seen).status_code for _ in range(2)]
    assert statuses == [201, 409]


def test_the_desk_of_an_archived_project_says_so(manager, curator):
    manager.call("post", "archive/")
    assert "Nothing is asked while" in curator.page("label/").text
    form, url = {**pair_form((A, B)), "verdict": "match"}, f"/projects/{curator.project.pk}/label/"
    refused = curator.browser.post(f"{url}answer/", form, headers={"HX-Request": "true"})
    assert (refused.status_code, refused.text[:23]) == (403, "The project is archived")


def test_what_the_release_stored_can_be_answered_and_undone(manager, curator, verifier):
    def migrate(name):
        executor = MigrationExecutor(connection)
        leaves = executor.loader.graph.leaf_nodes()
        executor.migrate([("pairs", name)] if name else leaves)

    verifier.answer((B, D), "match", verified=True)
    assign(manager, curator, (C, D))
    for pair, verdict in ((A, B), "match"), ((C, D), "match"), ((C, D), "distinct"):
        curator.answer(pair, verdict)
    verifier.about("answers/return/", (A, B), comment="Look")
    curator.about("questions/skip/", (A, D))
    Question.objects.filter(is_open=False).delete()  # as the release did
    migrate("0002_copy_keys")
    migrate(None)

    assert Step.objects.count() == 3
    assert curator.call("post", "questions/next/").json()["note"].endswith("verifier: Look")
    curator.answer((A, B), "distinct")
    curator.about("answers/undo/", (A, B))
    question = curator.call("post", "questions/next/").json()
    assert (pair_of(question), question["note"][-4:]) == ((A, B), "Look")
    assert "Undone: your skip" in press(curator, "undo")
    assert curator.question() == (A, D)
    assert "Undone: your change to distinct" in press(curator, "undo")
    assert waiting(verifier) == [("match", "")]
    assert Question.objects.get(why=Why.ASSIGNED).for_user == curator.user
    verifier.about("answers/undo/", (B, D))
    assert labels(verifier) == {}
