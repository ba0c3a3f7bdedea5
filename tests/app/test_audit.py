from mastering.engine.evaluation.pairwise import pairwise_accuracy
from tests.app.people import pair_of


def test_an_audit_is_asked_unmarked_and_brackets_the_runs_accuracy(
    manager, curator, customers, with_clusters
):
    manager.set_rules(matching={"rules": ["address"]})  # so that there are mistakes to find
    manager.job("cluster-runs/")
    assert manager.call("post", "audits/", {"size": 50}).json()["precision"] is None
    while (audit := manager.results("audits/")[0])["answered"] < audit["pairs"]:
        for _ in range(10):
            question = curator.call("post", "questions/next/").json()
            assert not question["note"]
            left, right = pair = pair_of(question)
            is_same = customers.person_of[left] == customers.person_of[right]
            curator.answer(pair, "match" if is_same else "distinct")

    entities = manager.entities()
    truth = pairwise_accuracy([*entities.values()], [customers.person_of[x] for x in entities])
    assert audit["precision"]["low"] <= truth.precision <= audit["precision"]["high"] < 1
    assert audit["recall"]["low"] <= truth.recall <= audit["recall"]["high"]
    assert f"{audit['precision']['value']:.1%}" in manager.page("dashboard/audits/").text
