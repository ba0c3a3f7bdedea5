"""A stage is current exactly while its inputs are as they were, on every page and in the API."""

import pytest

from mastering.blocking.models import PairRun
from mastering.entities.models import ClusterRun
from tests.app.people import pair_query
from tests.app.remembering import remembered

pytestmark = pytest.mark.slow

ROWS = ["1,Ann Lee,Oslo", "2,Ann Lea,Oslo", "3,Anne Lee,Oslo", "4,Bo Lee,Rome", "5,Cy Fox,Rome"]
RESULTS = ["Clusters", "Golden records", "Publish"]
ANN, BO = ("people", "1"), ("people", "4")
RED = "E0000001"


def stale(manager):
    """The stale stages, once the pages and the list of exports are seen to agree."""
    stages = {each["title"]: each for each in manager.results("stages/")}
    found = [title for title, each in stages.items() if each["status"] == "stale"]
    assert found == [title for title, each in stages.items() if each["why_stale"]]
    exports = {each["files"][0]: each["why_stale"] for each in manager.results("exports/")}
    assert exports["golden.csv"] == stages["Clusters"]["why_stale"]
    assert exports["published/golden.csv"] == stages["Publish"]["why_stale"]
    publishing, downloads = manager.page("publish/").text, manager.page("downloads/").text
    assert manager.page("overview/").text.count(">Out of date<") == len(found)
    assert ("Bring up to date" in publishing) == ("Clusters" in found)
    assert ("files are up to date" in publishing) == (stages["Publish"]["status"] == "done")
    assert (">Out of date<" in downloads) == bool(found)
    assert ("results are out of date:" in manager.page("clusters/").text) == ("Clusters" in found)
    return found


def fingerprints(manager):
    return [each["fingerprint"] for each in manager.results("stages/")]


def put(manager, route, body):
    response = manager.call("put", route, body)
    assert response.status_code == 200, response.content


@pytest.fixture
@remembered
def with_a_publication(manager):
    manager.upload("people", "\n".join(["id,name,city", *ROWS]), id_column="id")
    for route in (
        "blocking-model/suggest/",
        "estimates/",
        "pair-runs/",
        "cluster-runs/",
        "publications/",
    ):
        manager.job(route)


def test_a_setting_that_is_put_back_leaves_every_stage_current(manager, with_a_publication):
    before = fingerprints(manager)
    assert stale(manager) == []

    schema = manager.call("get", "schema/").json()
    put(manager, "schema/", schema | {"value_rules": [{"attribute": "city", "value": "Rome"}]})
    assert stale(manager) == ["Cleaning", "Blocking", *RESULTS]
    put(manager, "schema/", schema)
    assert stale(manager) == []

    model = manager.call("get", "blocking-model/").json()
    put(manager, "blocking-model/", model | {"group_identical": True})
    assert stale(manager) == ["Blocking", *RESULTS]
    for route in ("estimates/", "pair-runs/"):
        manager.job(route)
    assert stale(manager) == RESULTS
    page = manager.page("blocking/versions/1/restore/", {})
    assert page.context["estimate"].blocking_version.number == 1
    assert [each["stale"] for each in manager.results("estimates/")] == [True, False]
    manager.job("pair-runs/")
    assert stale(manager) == []
    assert ClusterRun.current(manager.project).pair_run != PairRun.current(manager.project)
    assert (
        "How alike these two records are"
        in manager.page(f"clustering/why/?{pair_query([ANN, BO])}").text
    )

    manager.set_rules(matching={"threshold": 0.3})
    assert stale(manager) == RESULTS
    manager.set_rules(matching={}, survivorship={"base_rules": [{"test": "most complete"}]})
    assert stale(manager) == ["Publish"]
    manager.set_rules(survivorship={})
    manager.job("cluster-runs/")
    assert (stale(manager), fingerprints(manager)) == ([], before)


def test_a_label_is_stale_until_a_model_has_learnt_from_it(manager, with_a_publication):
    manager.refresh("people", "id,name,city\n5,Cy Fox,Bern", mode="upsert")
    assert stale(manager) == ["Publish"]
    manager.refresh("people", f"id,name,city\n{ROWS[-1]}", mode="upsert")
    assert not manager.results("estimates/")[0]["stale"]
    manager.job("publications/")

    manager.answer((ANN, BO), "match", verified=True)
    assert stale(manager) == RESULTS
    assert manager.results("estimates/")[0]["why_stale"] == "the verified matches have changed"
    manager.answer((ANN, BO), "unsure", verified=True)
    assert stale(manager) == []
    manager.answer((ANN, BO), "match", verified=True)
    manager.job("publications/")
    assert stale(manager) == RESULTS

    manager.refresh("people", "id,name,city\n5,Cy Fox,Bern", mode="upsert")
    assert "has not learnt" in manager.page("clusters/").text
    manager.job("cluster-runs/")
    manager.answer((ANN, BO), "distinct", verified=True)
    manager.answer((ANN, BO), "match", verified=True)
    assert stale(manager) == ["Publish"]


def test_a_decision_that_is_taken_back_leaves_the_publication_current(manager, with_teams):
    manager.job("publications/")
    before = fingerprints(manager)
    edit = manager.edit(RED, "split", [("p", "3")])
    assert stale(manager) == RESULTS
    assert manager.call("post", f"edits/{edit['id']}/undo/").status_code == 200
    assert stale(manager) == []

    manager.call("post", f"clusters/{RED}/approval/")
    assert stale(manager) == RESULTS
    manager.call("delete", f"clusters/{RED}/approval/")
    overrides = f"entities/{RED}/overrides/"
    manager.call("post", overrides, {"attribute": "team", "value": "pink"})
    assert stale(manager) == ["Publish"]
    manager.call("post", overrides, {"attribute": "team", "value": None})
    assert (stale(manager), fingerprints(manager)) == ([], before)
