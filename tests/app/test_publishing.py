import pytest

RED, BLUE, GREEN = "E0000001", "E0000002", "E0000003"
pytestmark = pytest.mark.usefixtures("with_teams")


def published(person):
    return [row["entity_id"] for row in person.export("published/clusters.csv")]


def test_a_publication_is_frozen_and_the_next_lists_its_changes(manager):
    assert manager.call("get", "exports/published/clusters.csv").status_code == 404
    assert manager.job("publications/")["result"]["warning"] is None
    golden = manager.export("published/golden.csv")
    manager.edit(GREEN, "merge", target=BLUE)
    assert published(manager) == [RED] * 3 + [BLUE] * 2 + [GREEN]
    assert manager.export("published/golden.csv") == golden != manager.export("golden.csv")

    assert "More than 2% is unusual" in manager.page("publish/").text
    preview = manager.call("get", "publication-preview/").json()
    assert preview["changes"] == {"new": 0, "removed": 0, "changed": 1}
    assert "16.7%" in preview["warning"]
    assert preview.items() < manager.job("publications/")["result"].items()
    (change,) = manager.export("published/changes.csv")
    assert (change["id"], change["change"], change["entity_id"]) == ("6", "changed", BLUE)
    history = manager.call("get", f"entities/{GREEN}/").json()["history"]
    assert history[-1]["happening"] == "retired"


def test_only_the_current_publication_can_be_rolled_back(manager):
    manager.job("publications/")
    first = published(manager)
    manager.edit(GREEN, "merge", target=BLUE)
    manager.job("publications/")
    assert manager.call("post", "publications/1/rollback/").status_code == 400
    assert manager.call("post", "publications/2/rollback/").json()["current"]["number"] == 1
    assert published(manager) == first


def test_roll_back_says_what_will_change_before_it_does(manager):
    manager.job("publications/")
    assert "nothing will be published" in manager.page("publish/1/roll-back/").text
    first = published(manager)
    manager.edit(GREEN, "merge", target=BLUE)
    manager.upload("q", "name,team,points,master\nDi,pink,4,\nEd,grey,5,\n")
    manager.job("cluster-runs/")
    manager.job("publications/")
    assert '/publish/2/roll-back/">Roll back…</a>' in manager.page("publish/").text
    asked = manager.page("publish/2/roll-back/")
    assert "get publication 1 again" in asked.text
    assert asked.context["counts"] == {"changed": 1, "removed": 2, "new": 0}
    assert published(manager) != first

    assert "Publication 1 is current again" in manager.page("publish/2/roll-back/", {}).text
    for form in (None, {}):
        assert "Only the current publication" in manager.page("publish/2/roll-back/", form).text
    assert published(manager) == first


def test_a_bad_experiment_costs_no_published_id(manager):
    manager.job("publications/")
    before = manager.entities()
    for rule in ("master", "name", "team"):
        manager.set_rules(matching={"method": "rules", "rules": [rule]})
        manager.job("cluster-runs/")
        assert (manager.entities() == before) == (rule == "team")


def test_first_ids_come_from_a_column_by_largest_overlap(manager):
    manager.page("publish/adopt/", {"column": "master"})
    manager.job("cluster-runs/")
    assert [*manager.entities().values()] == ["M7"] * 3 + ["M8"] * 2 + [GREEN]
    assert manager.call("get", f"entities/{RED}/").json()["entity_id"] == "M7"
    assert manager.page("clusters/M7/").status_code == 200
