from itertools import product
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from labeling.clusters.models import Approval
from tests.app.people import pair_of, pair_query

pytestmark = pytest.mark.slow


def two_clusters(person):
    return [(entity, records) for entity, records in person.groups().items() if len(records) > 1][
        :2
    ]


def listed(person, show):
    return [
        each["entity_id"] for each in person.call("get", f"clusters/?show={show}").json()["results"]
    ]


@pytest.fixture(autouse=True)
def clustered(with_clusters):
    pass


def test_every_record_is_in_exactly_one_cluster(curator, customers):
    assert len(curator.export("clusters.csv")) == len(customers.person_of)
    assert curator.entities().keys() == customers.person_of.keys()
    assert [row["entity_id"] for row in curator.export("golden.csv")] == sorted(curator.groups())


def test_a_rerun_with_nothing_changed_changes_no_id(verifier):
    before = verifier.entities()
    verifier.job("cluster-runs/")
    assert verifier.entities() == before


def test_labels_change_the_clusters_and_answers_do_not(curator, verifier):
    (_, first), (_, second) = two_clusters(verifier)
    before = verifier.entities()
    curator.answer(first[:2], "distinct")
    verifier.job("cluster-runs/")
    assert verifier.entities() == before

    verifier.answer(first[:2], "distinct", verified=True)
    verifier.answer((first[0], second[0]), "match", verified=True)
    assert "labels have changed" in verifier.page("clusters/").text
    verifier.job("cluster-runs/")
    after = verifier.entities()
    assert after[first[1]] != after[first[0]] == after[second[0]]
    assert "results are out of date:" not in verifier.page("clusters/").text


def test_an_approved_cluster_stays_approved_through_new_pairs_and_clusters(manager, verifier):
    (entity, records), _ = two_clusters(verifier)
    assert verifier.call("post", f"clusters/{entity}/approval/").status_code == 201
    assert entity not in listed(verifier, "to-approve")
    only_by_email = {"clauses": [{"terms": [{"kind": "equal", "attribute": "email"}]}]}
    manager.call("put", "blocking-model/", only_by_email)
    manager.job("pair-runs/")
    verifier.job("cluster-runs/")
    assert verifier.groups()[entity] == records
    assert listed(verifier, "approved") == [entity]


def test_a_match_that_loses_to_two_approvals_is_listed(verifier):
    (one, first), (other, second) = two_clusters(verifier)
    for entity in (one, other):
        verifier.call("post", f"clusters/{entity}/approval/")
    verifier.answer((first[0], second[0]), "match", verified=True)
    (lost,) = verifier.job("cluster-runs/")["result"]["overruled"]
    assert (lost["decision"], lost["by"]) == ("verified match", "an approved cluster")
    assert "1 decision could not be followed" in verifier.page("clusters/").text

    verifier.call("delete", f"clusters/{other}/approval/")
    assert verifier.job("cluster-runs/")["result"]["overruled"] == []
    assert verifier.entities()[first[0]] == verifier.entities()[second[0]]


def test_an_approved_cluster_that_gains_a_record_needs_approving_again(verifier):
    (entity, first), (_, second) = two_clusters(verifier)
    shown = verifier.call("post", f"clusters/{entity}/approval/").json()["fingerprint"]
    verifier.answer((first[0], second[0]), "match", verified=True)
    verifier.job("cluster-runs/")
    grown = verifier.entities()[first[0]]
    assert "has changed since it was approved" in verifier.page(f"clusters/{grown}/").text

    refusal = verifier.call("post", f"clusters/{grown}/approval/", {"fingerprint": shown})
    assert refusal.status_code == 409
    assert listed(verifier, "approved") == []
    verifier.call("post", f"clusters/{grown}/approval/")
    assert listed(verifier, "approved") == [grown]
    assert list(Approval.objects.order_by("pk").values_list("in_force", flat=True)) == [False, True]


def test_the_list_puts_the_riskiest_first_and_can_be_searched(verifier):
    clusters = verifier.call("get", "clusters/?show=to-approve").json()["results"]
    risks = [each["risk"] for each in clusters]
    assert risks == sorted(risks, reverse=True)
    found = verifier.call("get", f"clusters/?q={clusters[3]['entity_id'].lower()}").json()
    assert found["results"] == [clusters[3]]


def test_approving_goes_on_to_the_next_cluster(verifier):
    first, second = verifier.call("get", "clusters/?show=doubtful").json()["results"][:2]
    page = verifier.page(f"clusters/{first['entity_id']}/approve/", {})
    assert page.context["cluster"].entity_id == second["entity_id"]


def test_a_new_source_needs_new_pairs_and_the_old_clusters_stay(manager):
    before = manager.entities()
    manager.upload("late", "first_name,last_name\nAnn,Lee\n")
    assert "generate them again" in manager.job("cluster-runs/", expect="failed")["error"]
    assert manager.entities() == before

    manager.job("pair-runs/")
    manager.job("cluster-runs/")
    assert manager.entities()["late", "1"] > max(before.values())


def test_a_filtered_list_is_approved_at_once_and_undone_at_once(verifier):
    sure = [x["entity_id"] for x in verifier.results("clusters/?show=to-approve&warning=0")]
    verifier.answer(verifier.groups()[sure[0]][:2], "distinct", verified=True)
    assert verifier.call("post", "approvals/?lowest=high").status_code == 400
    done = verifier.call("post", "approvals/?warning=0").json()
    assert done == {"approved": len(sure) - 1, "passed_over": 1}
    assert listed(verifier, "approved") == sure[1:]

    verifier.call("post", f"edits/{verifier.results('edits/')[0]['id']}/undo/")
    assert listed(verifier, "approved") == []


@pytest.mark.parametrize(
    ("mode", "holds", "is_back_in_the_queue"),
    [("lock", True, False), ("suggest", True, True), ("movable", False, None)],
)
def test_what_each_mode_does_when_the_model_comes_to_disagree(
    manager, mode, holds, is_back_in_the_queue
):
    clusters = manager.results("clusters/?show=to-approve")
    moving = "Model would move a record"
    entity = min(
        (x for x in clusters if x["score"] and moving not in x["warnings"]),
        key=lambda each: each["score"],
    )["entity_id"]
    records = manager.groups()[entity]
    manager.call("post", f"clusters/{entity}/approval/", {"mode": mode})
    manager.set_rules(matching={"threshold": 0.99})
    manager.job("cluster-runs/")
    assert (manager.groups()[entity] == records) == holds
    if holds:
        assert (entity in listed(manager, "to-approve")) == is_back_in_the_queue


def test_the_threshold_preview_says_what_the_run_then_does(manager):
    preview = manager.call("get", "threshold-preview/?threshold=0.99").json()
    manager.set_rules(matching={"threshold": 0.99})
    assert "the threshold have changed" in manager.page("clusters/").text
    assert manager.job("cluster-runs/")["result"]["clusters"] == preview["clusters"]
    assert preview["clusters"] > preview["clusters_now"]
    counts = manager.call("get", "cluster-runs/2/changes/1/").json()["counts"]
    assert counts["split"] == preview["changes"]["split"] > 0


def test_the_preview_follows_a_typed_rule_and_labels_that_the_run_has_not_seen(manager):
    (_, first), (_, second) = two_clusters(manager)
    manager.answer((first[0], second[0]), "match", verified=True)
    typed = {"threshold": 0.1, "rules": "clean(birth_date)\nlast_name and zip"}
    preview = manager.page(f"clustering/threshold/?{urlencode(typed)}").context["preview"]
    without = manager.call("get", "threshold-preview/?threshold=0.1").json()
    for rules, clusters in (([], without["clusters"]), (typed["rules"], preview.clusters)):
        manager.set_rules(matching={"threshold": 0.1, "rules": rules and rules.splitlines()})
        assert manager.job("cluster-runs/")["result"]["clusters"] == clusters
    assert preview.clusters < without["clusters"]
    assert manager.call("get", "threshold-preview/?threshold=0.1&rules=nope").status_code == 400


def test_the_threshold_preview_keeps_related_records_apart_as_a_run_does(manager, with_clusters):
    (_, records), _ = two_clusters(manager)
    related = "left_source,left_id,right_source,right_id\n" + ",".join([*records[0], *records[1]])
    file = SimpleUploadedFile("related.csv", related.encode())
    manager.call("post", "relationships/", {"file": file}, "multipart")
    manager.set_rules(merge_list={"keep_apart": True})
    run = manager.job("cluster-runs/")["result"]
    assert run["clusters"] > with_clusters["clusters"]
    threshold = manager.results("cluster-runs/")[0]["threshold"]
    preview = manager.call("get", f"threshold-preview/?threshold={threshold}").json()
    assert (preview["clusters"], sum(preview["changes"].values())) == (run["clusters"], 0)


def test_two_records_are_explained_by_their_chain_or_by_what_parted_them(verifier):
    (one, first), (other, second) = two_clusters(verifier)

    def why(*pair):
        assert verifier.page(f"clustering/why/?{pair_query(pair)}").context["why"]
        return verifier.call("get", f"why/?{pair_query(pair)}").json()

    assert "a score of" in why(*first[:2])["chain"][0]["reason"]
    strangers = why(first[0], second[0])
    assert strangers["explanation"]["score"] < 0.5
    assert any(clause["failed_terms"] for clause in strangers["clauses"])

    for entity in (one, other):
        verifier.call("post", f"clusters/{entity}/approval/")
    verifier.answer((first[1], second[1]), "distinct", verified=True)
    distinct, lock = why(first[0], second[0])["obstacles"]
    assert set(pair_of(distinct["pair"])) == {first[1], second[1]}
    assert "Both groups are approved" in lock["reason"]


def test_why_together_cites_what_holds_the_two_and_not_a_weak_score(manager):
    (one, first), (other, second) = two_clusters(manager)

    def reasons(*pair):
        return [
            x["reason"] for x in manager.call("get", f"why/?{pair_query(pair)}").json()["chain"]
        ]

    edit = manager.edit(one, "merge", target=other)
    pair = first[-1], second[-1]
    assert reasons(*pair) == [f"manager's edit ({edit['summary']})"]
    entity = manager.entities()[pair[0]]
    manager.call("post", f"clusters/{entity}/approval/", {"mode": "movable"})
    assert "edit" in reasons(*pair)[0]
    manager.call("post", f"clusters/{entity}/approval/", {"mode": "lock"})
    assert reasons(*pair) == ["manager's approval, which keeps them together"]

    for left, right in product(first, second):
        manager.answer((left, right), "unsure", verified=True)
    manager.job("cluster-runs/")
    assert reasons(*pair) == ["manager's approval, which keeps them together"]
    manager.call("delete", f"clusters/{entity}/approval/")
    assert reasons(*pair) == []
