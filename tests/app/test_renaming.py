"""Settings and decisions follow an attribute, whatever it is called."""

import re

import pytest

from mastering.blocking.models import BlockingVersion
from mastering.sources.forms.mapping import field_name
from tests.app.people import run_jobs

RED = "E0000001"


def blocking(*attributes):
    return {"clauses": [{"terms": [{"kind": "equal", "attribute": each}]} for each in attributes]}


def terms(model):
    return [clause["terms"][0]["attribute"] for clause in model["clauses"]]


def override(person, entity, value, attribute="name", **more):
    body = {"attribute": attribute, "value": value, **more}
    response = person.call("post", f"entities/{entity}/overrides/", body)
    assert response.status_code == 201, response.content


def golden(person, entity=RED):
    return next(row for row in person.export("golden.csv") if row["entity_id"] == entity)


def rename_on_the_page(manager, names):
    manager.page("attributes/", {field_name("name", old): new for old, new in names.items()})


def rename_by_the_api(manager, names):
    """As a program would that knows of no ids, and does not think of the bad-value rules."""
    schema = manager.call("get", "schema/").json()
    for attribute in schema["attributes"]:
        attribute["name"] = names.get(attribute["name"], attribute["name"])
    for source in schema["sources"]:
        source["feeds"] = {names.get(x, x): feed for x, feed in source["feeds"].items()}
    assert manager.call("put", "schema/", schema).status_code == 200


@pytest.fixture
def with_settings(manager, with_teams):
    manager.page("cleaning/rules/", {"attribute": "name", "value": "Annie"})
    manager.call("put", "blocking-model/", blocking("name"))
    manager.call("put", "blocking-model/", blocking("team", "master"))
    manager.set_rules(
        matching={"method": "rules", "rules": ["clean(team)", "clean(name) AND master"]},
        survivorship={
            "base_rules": [{"test": "max", "attribute": "points"}],
            "column_rules": [{"attributes": ["team", "master"], "action": "collect"}],
        },
        merge_list={"criteria": [{"test": "shortest", "attribute": "name"}], "household": "master"},
    )
    manager.job("cluster-runs/")
    override(manager, "E0000002", "Robert")


@pytest.mark.parametrize("rename", [rename_on_the_page, rename_by_the_api])
def test_all_follows_a_rename_and_a_swap_of_two_names(manager, with_settings, rename):
    names = {"name": "team", "team": "name", "points": 'the "score"', "master": "home"}

    def results():
        merged = [(x["keep_id"], x["drop_id"]) for x in manager.export("merge-list.csv")]
        return manager.export("golden.csv"), merged

    before, merged = results()
    renamed = [{names.get(x, x): value for x, value in row.items()} for row in before], merged
    rename(manager, names)
    assert results() == renamed, "at once, with no new run"
    manager.job("publications/")
    assert manager.export("published/golden.csv") == renamed[0]
    versions = manager.results("blocking-model/versions/")
    assert [terms(each["model"]) for each in versions] == [["name", "home"], ["team"]]
    rules = manager.call("get", "rules/").json()["matching"]["rules"]
    assert rules == ['clean("name")', 'clean("team") AND master']
    assert manager.call("get", "schema/").json()["value_rules"][0]["attribute"] == "team"

    assert manager.job("pair-runs/")["result"]["pairs"] == 6
    manager.job("cluster-runs/")
    assert results() == renamed
    assert "is current, as version 3" in manager.page("blocking/versions/1/restore/", {}).text
    override(manager, "E0000002", None, "team")
    assert golden(manager, "E0000002")["team"] == "Rob"


def test_a_change_that_orphans_something_lists_it_and_waits(manager, verifier, with_settings):
    override(verifier, RED, "M9", "master")
    moved = {field_name("feeds", "p", "master"): "team", field_name("feeds", "p", "name"): "team"}
    moved[field_name("joined", "p", "team")] = "several"
    schema, page = manager.call("get", "schema/").json(), manager.page("attributes/", moved)
    assert page.context["unconfirmed"].losses == [
        'The blocking clause "same master" would be removed.',
        'The equality rule "clean(name) AND master" would be removed.',
        'The survivorship rule "collect team, master" would become "collect team".',
        'The merge list\'s criterion "shortest (name)" would be removed.',
        'The merge list\'s household "master" would be removed.',
        '1 override of "name" by manager would be removed.',
        '1 override of "master" by verifier would be removed.',
    ]
    assert manager.call("get", "schema/").json() == schema
    assert len(manager.results("overrides/")) == 2

    seen = re.search(r'name="confirm" value="(\w+)"', page.text)[1]
    override(verifier, RED, "Anne")
    page = manager.page("attributes/", {**moved, "confirm": seen})
    assert "by verifier" in page.context["unconfirmed"].losses[-2], "what came since is asked too"
    manager.page("attributes/", {**moved, "confirm": page.context["unconfirmed"].confirmation})
    run_jobs()
    assert not manager.results("overrides/")
    assert "Annie" in [row["value"] for row in manager.export("ignored-values.csv")]
    for route in ("pair-runs/", "cluster-runs/", "publications/"):
        manager.job(route)


def test_the_api_asks_about_a_new_tag_but_not_for_a_suggestion(manager, with_teams):
    def retag(place, tag, query=""):
        schema = manager.call("get", "schema/").json()
        schema["attributes"][place]["tag"] = tag
        return manager.call("put", f"schema/{query}", schema)

    manager.call("put", "blocking-model/", blocking("team", "master"))
    refusal = retag(3, "ignore")
    assert refusal.status_code == 409
    assert refusal.json()["losses"] == ['The blocking clause "same master" would be removed.']
    assert retag(3, "ignore", refusal.json()["fields"]["confirm"].split()[-1]).status_code == 200
    assert terms(manager.call("get", "blocking-model/").json()) == ["team"]
    assert 'values of "name" cannot be read as Date' in retag(0, "date").json()["detail"]

    manager.call("put", "blocking-model/", blocking("name"))
    BlockingVersion.objects.update(is_suggested=True)
    assert retag(0, "ignore").status_code == 200
    manager.job("pair-runs/")
    assert '"name"' not in manager.call("get", "blocking-model/").text
