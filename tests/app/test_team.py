import pytest

from labeling.pairs.models import Answer
from tests.app.people import pair_form, pair_of, pair_query, record_json

A, B, C, D = (("people", str(number)) for number in range(1, 5))
pytestmark = pytest.mark.usefixtures("with_four_records")


def answer_all(person, verdict="distinct"):
    asked = []
    while pair := person.question():
        asked.append(pair)
        person.answer(pair, verdict)
    return asked


def labels(person):
    return {(x["left_id"], x["right_id"]): x["verdict"] for x in person.export("labels.csv")}


def test_a_skipped_pair_goes_to_someone_else_and_never_comes_back(curator, verifier):
    skipped = curator.question()
    curator.about("questions/skip/", skipped)
    assert skipped not in answer_all(curator)
    assert answer_all(verifier) == [skipped]


def test_undo_takes_an_answer_back_and_asks_the_pair_again(curator, verifier):
    pair = curator.question()
    curator.answer(pair, "match")
    curator.question()
    curator.about("answers/undo/", pair)
    assert curator.question() == pair
    assert verifier.results("answers/unverified/") == []

    curator.answer(pair, "match")
    verifier.answer(pair, "match", verified=True)
    assert "cannot be undone" in curator.about("answers/undo/", pair).text


def test_a_late_copy_of_an_answer_does_not_overwrite_a_newer_one(curator):
    first = {**pair_form((A, B)), "verdict": "match", "submission": "1"}
    for form in (first, {**first, "verdict": "distinct", "submission": "2"}, first):
        curator.browser.post(f"/projects/{curator.project.pk}/label/answer/", form)
    assert [*Answer.objects.order_by("pk").values_list("verdict", "in_force")] == [
        ("match", False),
        ("distinct", True),
    ]


def test_shared_questions_reach_as_many_people_as_asked_for(manager, curator, verifier):
    manager.call("put", "team/", {"overlap": 100, "opinions": 2})
    assert sorted(answer_all(curator)) == sorted(answer_all(verifier))
    assert manager.question() is None


def test_assigned_pairs_come_first_and_only_to_that_person(manager, curator, verifier):
    pairs = [{"left": record_json(C), "right": record_json(D)}]
    manager.call("post", "assignments/", {"username": "curator", "pairs": pairs})
    assert curator.question() == (C, D)
    assert (C, D) not in answer_all(verifier)


def test_a_filtered_list_can_be_assigned(manager, curator):
    page = manager.page("verify/pairs/assign/?q=bo", {"username": "curator", "count": "50"})
    assert "Pairs assigned to curator: 3." in page.text
    assert all(D in pair for pair in answer_all(curator)[:3])


def test_the_queue_puts_disagreements_first_then_the_unsure(manager, curator, verifier):
    curator.answer((A, D), "distinct")
    curator.answer((B, D), "unsure")
    curator.answer((A, B), "match")
    manager.answer((A, B), "distinct")
    waiting = [(pair_of(x), x["concern"]) for x in verifier.results("answers/unverified/")]
    assert waiting[1:] == [((A, B), "Disagreement"), ((B, D), "Unsure"), ((A, D), None)]


@pytest.mark.parametrize(
    ("action", "expected"),
    [("confirm", ["match", "distinct"]), ("overturn", ["distinct", "match"])],
)
def test_ticked_answers_are_settled_together(curator, verifier, action, expected):
    curator.answer((A, B), "match")
    curator.answer((A, D), "distinct")
    chosen = [state.choice for state in verifier.page("verify/").context["states"]]
    verifier.page("verify/ticked/", {"chosen": chosen, "verdict": action})
    assert labels(verifier) == dict(zip([("1", "2"), ("1", "4")], expected, strict=True))


def test_suggested_labels_do_not_overrule_one_given_meanwhile(manager, verifier):
    states = verifier.page("verify/pairs/?q=bo").context["states"]
    manager.answer((A, D), "match", verified=True)
    page = verifier.page(
        "verify/ticked/", {"chosen": [each.choice for each in states], "verdict": "confirm"}
    )
    assert "Pairs left as they were: 1" in page.text
    assert labels(verifier) == {("1", "4"): "match", ("2", "4"): "distinct", ("3", "4"): "distinct"}


def test_the_api_verifies_in_bulk_and_replaces_a_label_only_if_told_to(manager, curator, verifier):
    def verified(*pairs, **more):
        given = [
            {"left": record_json(x), "right": record_json(y), "verdict": "match"} for x, y in pairs
        ]
        return verifier.call("post", "labels/bulk/", {"labels": given, **more}).json()

    curator.answer((A, B), "match")
    manager.answer((C, D), "distinct", verified=True)
    assert "no record" in verified((A, B), (A, ("people", "9")))["detail"]
    assert labels(verifier) == {("3", "4"): "distinct"}
    assert verified((B, A), (C, D)) == {"verified": 1, "passed_over": 1, "contradictions": 0}
    assert verifier.results("answers/unverified/") == []
    assert labels(verifier) == {("1", "2"): "match", ("3", "4"): "distinct"}
    assert verified((C, D), replace=True)["verified"] == 1
    assert labels(verifier)["3", "4"] == "match"


def test_a_returned_answer_goes_back_with_the_comment_and_stays_in_the_history(curator, verifier):
    curator.answer((A, D), "match", comment="Same city")
    verifier.about("answers/return/", (A, D), comment="See the names")
    question = curator.call("post", "questions/next/").json()
    assert pair_of(question) == (A, D)
    assert question["note"].endswith("returned by verifier: See the names")
    curator.answer((A, D), "distinct")
    history = verifier.results(f"labels/history/?{pair_query((A, D))}")
    assert [(x["verdict"], x["comment"]) for x in history] == [
        ("match", "Same city"),
        ("distinct", ""),
    ]


def test_a_contradiction_is_shown_with_its_chain(verifier):
    for pair, verdict in {(A, B): "match", (B, C): "match", (A, C): "distinct"}.items():
        verifier.answer(pair, verdict, verified=True)
    (found,) = verifier.results("labels/contradictions/")
    assert [*map(pair_of, found["matches"]), pair_of(found["distinct"])] == [(A, B), (B, C), (A, C)]
    assert len(verifier.page("verify/contradictions/").context["chains"]) == 1


def test_each_filter_narrows_the_pairs(curator, verifier):
    curator.answer((A, B), "match")
    verifier.answer((C, D), "distinct", verified=True)
    everything = verifier.results("pairs/?order=high")

    def found(query):
        return [pair_of(each) for each in verifier.results(f"pairs/?order=high&{query}")]

    assert found("answer=match") == found("person=curator") == found("answer=waiting") == [(A, B)]
    assert found("answer=verified") == [(C, D)]
    assert len(found("answer=none")) == 4
    assert len(found("q=ANNE+oslo")) == 3
    assert len(found("source=people")) == 6
    assert found("lowest=0.5") == [pair_of(x) for x in everything if x["score"] >= 0.5]
    assert found("category=0") == [pair_of(x) for x in everything if x["category"] == "Non-match"]
    assert found("clause=1") == [pair_of(x) for x in everything if 1 in x["clauses"]]


def test_the_dashboard_counts_agreement_only_with_other_peoples_labels(manager, curator):
    for pair in ((A, B), (A, C)):
        curator.answer(pair, "match")
    manager.answer((A, B), "match", verified=True)
    manager.answer((A, C), "distinct", verified=True)
    curator.answer((A, D), "distinct")
    shown = manager.call("get", "dashboard/").json()
    work = {each["username"]: (each["agreed"], each["checked"]) for each in shown["members"]}
    assert work == {"curator": (1, 2), "manager": (0, 0)}
    assert [shown[x] for x in ("pairs", "answers", "labels", "waiting")] == [6, 5, 2, 1]
    assert (shown["next"], shown["audit"]) == ("Label", None)
    assert '50% <span class="muted">of 2' in manager.page("dashboard/").text


def test_the_team_table_has_verifying_returned_answers_and_removed_members(
    manager, verifier, curator
):
    def team(*columns):
        shown = manager.call("get", "dashboard/").json()["members"]
        return [tuple(each[x] for x in ("username", *columns)) for each in shown]

    for pair in ((A, B), (A, C), (A, D)):
        curator.answer(pair, "match")
    curator.about("answers/undo/", (A, D))
    verifier.about("answers/return/", (A, C))
    verifier.answer((A, C), "distinct", verified=True)
    for verdict in ("distinct", "match"):
        verifier.answer((A, B), verdict, verified=True)
    verifier.answer((B, C), "match", verified=True)
    verifier.about("answers/undo/", (B, C))
    manager.answer((A, C), "unsure", verified=True)
    manager.answer((A, C), "distinct", verified=True)
    manager.job("cluster-runs/")
    verifier.edit(manager.entities()[A], "approval")
    manager.call("delete", f"members/{curator.member.pk}/")

    assert team("role", "verified", "sent_back", "cluster_edits") == [
        ("manager", "manager", 1, 0, 0),
        ("verifier", "verifier", 2, 1, 1),
        ("curator", "removed", 0, 0, 0),
    ]
    assert team("answers", "returned", "agreed", "checked")[-1] == ("curator", 2, 1, 1, 2)
    assert "?person=curator" in manager.page("dashboard/").text
    assert [*map(pair_of, manager.results("pairs/?person=curator"))] == [(A, B)]


def test_guidelines_reach_the_desk_and_a_faulty_form_saves_nothing(manager, curator):
    form = {"guidelines": "Twins are <two> people.", "overlap": 100, "opinions": 3}
    manager.page("dashboard/team/", form)
    assert "Twins are &lt;two&gt; people." in curator.page("label/").text
    refused = manager.page("dashboard/team/", {"guidelines": "Kept", "overlap": 101, "opinions": 1})
    assert [*refused.context["form"].errors] == ["overlap", "opinions"]
    assert "Kept</textarea>" in refused.text
    assert curator.call("get", "team/").json() == form

    manager.call("put", "team/", {"overlap": 0})
    assert curator.call("get", "team/").json() == form | {"overlap": 0}


def test_the_desk_keeps_the_models_opinion_until_it_is_asked_for(curator):
    assert "What Samewise sees" not in curator.page("label/").text
    assert "What Samewise sees" in curator.page(f"label/opinion/?{pair_query((A, B))}").text
