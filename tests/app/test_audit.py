import pytest

from benchmarks.evaluation.pairwise import pairwise_accuracy
from labeling.pairs.models import Question, Why
from labeling.training.models import Audit
from mastering.engine.deliverables.report import percent
from tests.app.people import pair_of

pytestmark = pytest.mark.slow


@pytest.fixture
def verdict_on(customers):
    return lambda pair: "match" if len({customers.person_of[x] for x in pair}) == 1 else "distinct"


def test_an_audit_is_asked_unmarked_and_brackets_the_runs_accuracy(
    manager, curator, customers, verdict_on, with_clusters
):
    manager.set_rules(matching={"rules": ["address"]})  # so that there are mistakes to find
    manager.job("cluster-runs/")
    assert manager.call("post", "audits/", {"size": 50}).json()["precision"] is None
    while (audit := manager.results("audits/")[0])["state"] == "under way":
        for _ in range(10):
            question = curator.call("post", "questions/next/").json()
            assert not question["note"]
            curator.answer(pair_of(question), verdict_on(pair_of(question)))

    assert (audit["state"], audit["answered"]) == ("finished", audit["pairs"])
    entities = manager.entities()
    truth = pairwise_accuracy([*entities.values()], [customers.person_of[x] for x in entities])
    assert audit["precision"]["low"] <= truth.precision <= audit["precision"]["high"] < 1
    assert audit["recall"]["low"] <= truth.recall <= audit["recall"]["high"]
    assert f"<b>{audit['precision']['value']:.1%}" in manager.page("dashboard/audits/").text
    interval = " to ".join(percent(audit["precision"][end]) for end in ("low", "high"))
    assert interval in manager.download("report.html")


def test_only_a_finished_audit_speaks_for_the_run_and_later_ones_can_be_cancelled(
    manager, curator, verdict_on, with_clusters
):
    def start():
        return manager.call("post", "audits/", {"size": 50}).json()["id"]

    def states():
        return [each["state"] for each in manager.results("audits/")]

    def cancel(audit):
        return manager.call("post", f"audits/{audit}/cancel/")

    def audit_questions():
        return Question.objects.filter(why=Why.AUDIT).count()

    first = start()
    drawn = Audit.objects.get()
    unsure = set(drawn.strata[0].sample)
    last, returned, *others = sorted(drawn.pairs - unsure)
    for pair in (*unsure, returned, *others):
        curator.answer(pair, "unsure" if pair in unsure else verdict_on(pair))
    (partial,) = manager.results("audits/")
    assert (partial["state"], partial["waiting"]) == ("under way", 1)
    assert partial["precision"]["low"] < partial["precision"]["value"]
    assert "So far: " in manager.page("dashboard/audits/").text
    assert "Not known" in manager.page("dashboard/").text

    curator.about("questions/skip/", last)
    assert manager.about("answers/return/", returned).json() == {"returned": 1}
    (finished,) = manager.results("audits/")
    assert (finished["state"], finished["answered"]) == ("finished", finished["pairs"] - 2)
    assert "So far: " not in manager.page("dashboard/audits/").text
    assert "has finished" in cancel(first).json()["detail"]

    replaced, second = start(), start()
    assert cancel(replaced).json()["state"] == "cancelled"
    assert states() == ["under way", "cancelled", "finished"]
    assert audit_questions()
    assert manager.call("get", "dashboard/").json()["audit"] == finished
    page = manager.page("dashboard/").text
    assert f"{finished['precision']['value']:.0%}, " in page
    assert "audit under way" in page

    assert "is cancelled" in manager.page(f"dashboard/audits/{second}/cancel/", {}).text
    assert cancel(second).status_code == 200
    assert states() == ["cancelled", "cancelled", "finished"]
    assert not audit_questions()
    assert len(manager.results("audit-log/?action=audit cancelled")) == 1


@pytest.mark.parametrize("has_pairs", [True, False])
def test_a_manager_audits_the_clusters_of_rules_in_one_sitting(
    manager, customers, verdict_on, request, has_pairs
):
    request.getfixturevalue("with_pairs" if has_pairs else "with_sources")
    manager.set_rules(matching={"method": "rules", "rules": ["address"]})
    manager.job("cluster-runs/")
    manager.page("label/")  # the questions that are on the desk must make way
    pairs = manager.call("post", "audits/", {"size": 50}).json()["pairs"]
    page = manager.page("label/").text
    assert f"0 of {pairs} pairs answered" in page
    assert "label/opinion/" not in page
    for _ in range(pairs):
        pair = manager.question()
        manager.answer(pair, verdict_on(pair))

    assert "The audit is finished" in manager.page("label/").text
    (audit,), entities = manager.results("audits/"), manager.entities()
    truth = pairwise_accuracy([*entities.values()], [customers.person_of[x] for x in entities])
    assert audit["state"] == "finished"
    assert audit["precision"]["low"] <= truth.precision <= audit["precision"]["high"] < 1
    if has_pairs:
        assert audit["recall"]["low"] <= truth.recall <= audit["recall"]["high"] < 1
    else:
        assert audit["recall"] is None
    assert ("Not measured" in manager.page("dashboard/audits/").text) != has_pairs
