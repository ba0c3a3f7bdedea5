"""Settings and decisions follow an attribute, whatever it is called."""

import re
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from labeling.pairs.models import Question, Why
from mastering.blocking.models import BlockingVersion
from mastering.entities.models import OutputsVersion, Override
from mastering.sources.forms.mapping import field_name
from mastering.sources.models import SchemaVersion, Source
from mastering.upkeep.upgrading import upgrade
from tests.app.people import record_json, run_jobs
from tests.app.remembering import remembered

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
@remembered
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
        merge_list={
            "criteria": [{"test": "shortest", "attribute": "name"}],
            "household": "master",
            "keep_apart": False,
        },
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


def test_a_refresh_that_drops_a_column_says_what_rests_on_it(manager, with_settings):
    rows = (
        "name,team,master\nAnn,red,M7\nAnna,red,M7\nAnnie,red,M8\nBob,blue,M8\nRob,blue,M8\nCy,x,"
    )
    halted = manager.refresh("p", rows, expect="failed")
    assert 'The survivorship rule "max (points)" would be removed.' in halted["error"]
    manager.job(f"refreshes/{halted['id']}/confirm/")
    assert [*golden(manager)][:-3] == ["entity_id", "name", "team", "master"]

    rename_by_the_api(manager, {"team": "club"})
    manager.job("publications/")
    (found,) = manager.call("post", "match/", {"values": {"club": "red"}}).json()["matches"]
    assert found["golden"]["club"] == "red"


def test_removing_a_source_takes_only_what_is_about_it(manager, curator, with_clusters):
    def asked():
        return {(x.pair, x.why) for x in Question.objects.exclude(why=Why.LEARNER)}

    def assign(*pair):
        pairs = [dict(zip(("left", "right"), map(record_json, pair), strict=True))]
        assert manager.call("post", "assignments/", {"username": "curator", "pairs": pairs}).json()

    first, *_, last = manager.entities()
    manager.call("post", "audits/", {"size": 50})
    assign(first, last)
    before = asked()
    assert {why for _, why in before} >= {Why.AUDIT, Why.ASSIGNED}
    manager.upload("extra", "colour\nred\n")
    assign(first, ("extra", "1"))
    manager.set_rules(merge_list={"household": "colour"})
    assert "newer than the results" in manager.page("merge-list/").text
    source = f"sources/{Source.objects.get(name='extra').pk}/"
    assert manager.call("delete", source).status_code == 409
    page = manager.page(f"{source}remove/")
    assert "(1 assigned)" in page.text
    assert "household &quot;colour&quot; would be removed" in page.text
    manager.page(f"{source}remove/", {"confirm": page.context["confirmation"]})
    assert asked() == before
    assert curator.question()
    assert manager.export("merge-list.csv")


def test_what_the_release_stored_under_an_old_name_is_found_again(manager, with_settings):
    """Its rename added a version of the schema, and left the rest as it was."""
    rename_by_the_api(manager, {"name": "person"})
    before = manager.export("golden.csv"), manager.download("settings.yaml")
    Override.objects.update(entity_id="")
    BlockingVersion.objects.update(schema_version=SchemaVersion.objects.latest("pk"))
    OutputsVersion.objects.update(schema_version=SchemaVersion.objects.latest("pk"))
    SchemaVersion.objects.update(names=[])
    step = "mastering.{}.migrations.{}_lasting_attributes"
    import_module(step.format("sources", "0005")).list_names(apps, None)
    with connection.cursor() as cursor:
        for name in (step.format("blocking", "0004"), step.format("entities", "0005")):
            cursor.execute(import_module(name)._TO_THE_VERSION_THEN)
    upgrade()
    assert (manager.export("golden.csv"), manager.download("settings.yaml")) == before
    assert Override.objects.get().entity_id == "E0000002"
