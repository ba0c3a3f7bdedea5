from collections import defaultdict

import pytest

from labeling.clusters.models import Approval


def groups(person):
    found = defaultdict(list)
    for record, entity in person.entities().items():
        found[entity].append(record)
    return dict(found)


def two_clusters(person):
    return [(entity, records) for entity, records in groups(person).items() if len(records) > 1][:2]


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
    assert [row["entity_id"] for row in curator.export("golden.csv")] == sorted(groups(curator))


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
    assert "2 labels are new" in verifier.page("clusters/").text
    verifier.job("cluster-runs/")
    after = verifier.entities()
    assert after[first[1]] != after[first[0]] == after[second[0]]
    assert "stale" not in verifier.page("clusters/").text


def test_an_approved_cluster_stays_approved_through_new_pairs_and_clusters(manager, verifier):
    (entity, records), _ = two_clusters(verifier)
    assert verifier.call("post", f"clusters/{entity}/approval/").status_code == 201
    assert entity not in listed(verifier, "to-approve")
    only_by_email = {"clauses": [{"terms": [{"kind": "equal", "attribute": "email"}]}]}
    manager.call("put", "blocking-model/", only_by_email)
    manager.job("pair-runs/")
    verifier.job("cluster-runs/")
    assert groups(verifier)[entity] == records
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

    assert (
        "nothing was done"
        in verifier.page(f"clusters/{grown}/approve/", {"fingerprint": shown}).text
    )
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
    first, second = verifier.call("get", "clusters/?show=to-approve").json()["results"][:2]
    page = verifier.page(
        f"clusters/{first['entity_id']}/approve/", {"fingerprint": first["fingerprint"]}
    )
    assert page.context["cluster"].entity_id == second["entity_id"]


def test_a_new_source_needs_new_pairs_and_the_old_clusters_stay(manager):
    before = manager.entities()
    manager.upload("late", "first_name,last_name\nAnn,Lee\n")
    assert "generate them again" in manager.job("cluster-runs/", expect="failed")["error"]
    assert manager.entities() == before

    manager.job("pair-runs/")
    manager.job("cluster-runs/")
    assert manager.entities()["late", "1"] > max(before.values())
