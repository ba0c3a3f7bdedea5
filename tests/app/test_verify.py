import pytest

from tests.app.people import pair_form, pair_query
from tests.app.test_label_files import HEADER, preview
from tests.app.test_question_life import press, waiting
from tests.app.test_team import A, B, C, D, labels

pytestmark = pytest.mark.usefixtures("with_four_records")


def ticked(person, page="verify/"):
    shown = person.page(page).context
    return {"chosen": [each.choice for each in shown["states"]], "page": shown["step_page"]}


def test_an_answer_reversed_meanwhile_is_not_confirmed_alone_or_in_bulk(curator, verifier):
    curator.answer((A, B), "match")
    version = verifier.page("verify/").context["state"].version
    curator.answer((C, D), "distinct")
    both, listed = ticked(verifier), verifier.results("answers/unverified/")
    curator.answer((A, B), "distinct")

    for verdict in ("match", "return"):
        form = {**pair_form((A, B)), "verdict": verdict, "version": version}
        page = verifier.page("verify/label/", form).text
        assert "since you saw it: the answers" in page
        assert "Now curator says distinct." in page
    page = verifier.page("verify/ticked/", {**both, "verdict": "confirm"}).text
    assert "Pairs verified: 1." in page
    assert "people 1 and people 2: Nothing was done" in page
    assert verifier.call("post", "labels/bulk/", {"labels": listed}).json()["verified"] == 0
    assert labels(verifier) == {("3", "4"): "distinct"}


def test_a_suggestion_reverses_nobodys_word_and_a_named_verdict_says_whose(
    manager, curator, verifier
):
    manager.answer((A, D), "match", verified=True)
    curator.answer((B, D), "match")
    form = {**ticked(verifier, "verify/pairs/?q=bo"), "verdict": "confirm"}
    assert "Pairs left as they were: 2." in verifier.page("verify/ticked/", form).text
    assert labels(verifier) == {("1", "4"): "match", ("3", "4"): "distinct"}

    form = {**ticked(verifier, "verify/pairs/?q=bo"), "verdict": "distinct"}
    assert "replaces manager&#x27;s earlier label" in verifier.page("verify/ticked/", form).text


def test_undo_takes_back_one_pages_last_action_and_redo_repeats_it(manager, curator, verifier):
    def on(page, move):
        return press(verifier, move, page, "verify/undo/")

    manager.answer((C, D), "match", verified=True)
    for pair in ((A, B), (A, C)):
        curator.answer(pair, "match", comment="Mine")
    verifier.page("verify/ticked/", {**ticked(verifier), "verdict": "return", "comment": "Why?"})
    assert "Undone: your return of 2 pairs." in on("verify/", "undo")
    assert waiting(verifier) == [("match", "Mine")] * 2
    on("verify/", "redo")
    assert curator.call("post", "questions/next/").json()["note"].endswith("Why?")
    on("verify/", "undo")

    verifier.page("verify/ticked/", {**ticked(verifier), "verdict": "confirm"})
    verifier.page("verify/label/", {**pair_form((C, D)), "verdict": "distinct", "page": "pair"})
    for page in ("label/", "verify/pairs/", f"verify/pair/?{pair_query((A, B))}"):
        assert verifier.page(page).context["offers"] == {"undo": None, "redo": None}
    assert "Undone: your labels on 2 pairs." in on("verify/", "undo")
    assert (labels(verifier), len(waiting(verifier))) == ({("3", "4"): "distinct"}, 2)
    on(f"verify/pair/?{pair_query((C, D))}", "undo")
    assert labels(verifier) == {("3", "4"): "match"}

    curator.answer((A, B), "distinct")
    assert "cannot be redone" in on("verify/", "redo")
    assert labels(verifier) == {("3", "4"): "match"}


def test_a_verifier_sees_comments_guidelines_and_the_contradictions_that_they_make(
    manager, curator, verifier
):
    manager.call("put", "team/", {"guidelines": "Twins are two."})
    verifier.answer((A, C), "distinct", verified=True)
    for pair in ((A, B), (B, C)):
        curator.answer(pair, "match", comment=f"About {pair[0][1]}")
    for path in ("verify/", "verify/pairs/"):
        page = verifier.page(path).text
        assert all(each in page for each in ("Twins are two.", "About 1", "About 2"))
    page = verifier.page("verify/ticked/", {**ticked(verifier), "verdict": "confirm"}).text
    assert "That contradicts others, in 1 chain" in page

    plan = preview(verifier, f"{HEADER}people,1,people,4,match\npeople,2,people,4,distinct")
    assert plan["contradictions"] == 1
    assert "part of 1 contradiction" in verifier.page(f"verify/import/{plan['id']}/").text
    assert "That contradicts others" in verifier.page(f"verify/import/{plan['id']}/", {}).text


def test_an_import_replaces_no_label_that_its_preview_did_not_list(manager, verifier):
    path = f"verify/import/{preview(verifier, f'{HEADER}people,1,people,2,match')['id']}/"
    seen = verifier.page(path).context["versions_shown"]
    manager.answer((A, B), "distinct", verified=True)
    assert "the labels in conflict" in verifier.page(path, {**seen, "replace": "on"}).text
    assert labels(verifier) == {("1", "2"): "distinct"}
