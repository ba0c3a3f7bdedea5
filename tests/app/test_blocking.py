import pytest

from tests.app.people import run_jobs

SAME_ZIP = {"clauses": [{"terms": [{"kind": "equal", "attribute": "zip"}]}]}


def editor_form(*terms, **buttons):
    names = ("clause", "attribute", "kind", "number")
    return {**dict(zip(names, zip(*terms, strict=True), strict=True)), **buttons}


def test_the_estimate_of_a_small_project_is_the_count_that_is_generated(manager, with_pairs):
    estimate = manager.job("estimates/")["result"]
    rows = [tuple(row.values()) for row in manager.export("pairs.csv")]
    assert estimate["pairs"] == with_pairs["pairs"] == len(set(rows)) == len(rows)
    assert len(estimate["clauses"]) == len(manager.call("get", "blocking-model/").json()["clauses"])
    assert estimate["comparisons"] >= estimate["pairs"] >= estimate["clauses"][0]["pairs"] > 0


def test_an_edited_model_decides_the_pairs(manager):
    manager.upload("people", "name,zip\nAnn,1\nBob,2\nCy,1\nDi,\nEd,\n")
    assert manager.call("put", "blocking-model/", SAME_ZIP).status_code == 200
    manager.job("pair-runs/")
    assert (
        manager.download("pairs.csv")
        == "left_source,left_id,right_source,right_id\npeople,1,people,3\n"
    )


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ({"kind": "equal", "attribute": "shoe size"}, "shoe size"),
        ({"kind": "cosine", "attribute": "zip", "threshold": 7}, "threshold"),
        ({"kind": "magic"}, "magic"),
    ],
)
def test_a_wrong_model_is_refused_with_its_cause(manager, with_sources, term, cause):
    response = manager.call("put", "blocking-model/", {"clauses": [{"terms": [term]}]})
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert manager.call("get", "blocking-model/").status_code == 404


def test_the_editor_saves_clauses_and_terms_as_shown(manager, with_sources):
    form = editor_form(
        (0, "zip", "equal", ""), (0, "last_name", "prefix", "2"), (1, "", "cosine words", "80")
    )
    manager.page("blocking/", form)
    run_jobs()
    page = manager.page("blocking/").text
    assert "same zip and same first 2 of last_name" in page
    assert "whole record at least 80% alike" in page


def test_the_editor_keeps_a_wrong_number_and_says_what_it_needs(manager, with_pairs):
    before = manager.call("get", "blocking-model/").json()
    page = manager.page("blocking/", editor_form((0, "zip", "prefix", "many"))).text
    assert "Clause 1" in page
    assert 'value="many"' in page
    assert manager.call("get", "blocking-model/").json() == before


def test_changing_the_model_makes_the_estimate_and_the_pairs_stale(manager, with_pairs):
    manager.job("estimates/")
    manager.job("blocking-model/suggest/")
    assert "stale" not in manager.page("blocking/").text.lower()
    manager.call("put", "blocking-model/", SAME_ZIP)
    page = manager.page("blocking/").text
    assert "pairs are stale" in page
    assert "has changed since this estimate" in page


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("blocking-model/suggest/", "no records"),
        ("pair-runs/", "no records"),
        ("cluster-runs/", "no pairs"),
    ],
)
def test_a_step_taken_too_early_says_what_comes_first(manager, route, cause):
    assert cause in manager.job(route, expect="failed")["error"]


def test_a_model_that_finds_no_pairs_leaves_every_record_apart(manager):
    manager.upload("people", "name,zip\nAnn,1\nBob,2\n")
    manager.call("put", "blocking-model/", SAME_ZIP)
    assert manager.job("pair-runs/")["result"] == {"pairs": 0}
    assert manager.question() is None
    assert manager.job("cluster-runs/")["result"]["clusters"] == 2
    assert "Single records" in manager.page("clusters/?show=all").text


def test_only_the_last_two_runs_keep_their_folders(manager, with_pairs, home):
    manager.job("pair-runs/")
    manager.job("pair-runs/")
    assert len(list(home.glob("projects/*/pair-runs/*"))) == 2
