import pytest

from mastering.blocking.editor import Draft
from mastering.blocking.term_drafts import TermDraft
from mastering.engine.blocking.model import Nearest
from mastering.engine.core.schema import Schema
from mastering.sources.forms.mapping import field_name
from tests.app.people import run_jobs
from tests.engine.blocking.brute_force import model_of
from tests.engine.blocking.test_generate import TERMS

SAME_ZIP = {"clauses": [{"terms": [{"kind": "equal", "attribute": "zip"}]}]}


def editor_form(*terms, **others):
    """Each term is its clause, attribute, comparison and number, and perhaps more fields."""
    form = {"term": list(range(1, len(terms) + 1)), **others}
    for id, (clause, attribute, kind, number, *more) in enumerate(terms, 1):
        fields = {"clause": clause, "attribute": attribute, "kind": kind, "number": number}
        form |= {f"{name}-{id}": value for name, value in dict(more, **fields).items()}
    return form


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
    header, row = manager.download("pairs.csv").split()
    assert header == "left_source,left_id,right_source,right_id,clauses,score"
    assert row.startswith("people,1,people,3,1,")


@pytest.mark.parametrize(
    ("term", "cause"),
    [
        ({"kind": "equal", "attribute": "shoe size"}, "shoe size"),
        ({"kind": "similar", "attribute": "zip", "threshold": 7}, "threshold"),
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
        (0, "zip", "equal", ""),
        (0, "last_name", "prefix", "2"),
        (1, "city", "jaccard", "80", ("tokenizer", "bigrams")),
        (1, "birth_date", "days", "2", ("is_null", "on")),
    )
    manager.page("blocking/", form)
    run_jobs()
    page = manager.page("blocking/").text
    assert "same zip and same first 2 of last_name" in page
    assert (
        "city at least 80% alike (jaccard of bigrams) and birth_date within 2 days (or empty)"
        in page
    )
    assert "Not saved" not in page


def test_the_editor_keeps_a_wrong_number_and_says_what_it_needs(manager, with_pairs):
    before = manager.call("get", "blocking-model/").json()
    page = manager.page("blocking/", editor_form((0, "zip", "prefix", "many"))).text
    assert "Clause 1" in page
    assert 'value="many"' in page
    assert manager.call("get", "blocking-model/").json() == before


def test_changing_the_model_makes_the_estimate_and_the_pairs_stale(manager, with_pairs):
    manager.job("estimates/")
    manager.job("blocking-model/suggest/")
    assert "out of date" not in manager.page("blocking/").text.lower()
    manager.call("put", "blocking-model/", SAME_ZIP)
    page = manager.page("blocking/").text
    assert "pairs are out of date" in page
    assert "has changed since this estimate" in page


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("blocking-model/suggest/", "no records"),
        ("pair-runs/", "no records"),
        ("cluster-runs/", "no records"),
    ],
)
def test_a_step_taken_too_early_says_what_comes_first(manager, route, cause):
    assert cause in manager.job(route, expect="failed")["error"]


def test_a_model_that_finds_no_pairs_leaves_every_record_apart(manager):
    manager.upload("people", "name,zip\nAnn,1\nBob,2\n")
    manager.call("put", "blocking-model/", SAME_ZIP)
    result = manager.job("pair-runs/")["result"]
    assert (result["pairs"], result["plan"][0]["choice"]) == (0, "by nearest neighbours")
    assert "The data has 2 records" in manager.page("blocking/").text
    assert manager.question() is None
    assert manager.job("cluster-runs/")["result"]["clusters"] == 2
    assert "Single records" in manager.page("clusters/?show=all").text


def test_only_the_last_two_runs_keep_their_folders(manager, with_pairs, home):
    manager.job("pair-runs/")
    manager.job("pair-runs/")
    assert len(list(home.glob("projects/*/pair-runs/*"))) == 2


@pytest.mark.parametrize(
    ("command", "clauses"),
    [
        ("or 2", [[1], [2], [3]]),
        ("and 3", [[1, 2, 3]]),
        ("up 2", [[2, 1], [3]]),
        ("down 2", [[1], [2, 3]]),
        ("up 3", [[1, 2, 3]]),
        ("after 1 3", [[2], [3, 1]]),
        ("before 3 1", [[3, 1, 2]]),
        ("remove 3", [[1, 2]]),
        ("add 1", [[1, 4, 2], [3]]),
        ("add-clause", [[1, 2], [3], [4]]),
        ("up 1", [[1, 2], [3]]),
        ("before 1 9", [[1, 2], [3]]),
    ],
)
def test_the_editors_commands_move_terms(command, clauses):
    draft = Draft([[TermDraft(1, "a"), TermDraft(2, "a")], [TermDraft(3, "a")]])
    draft.edit(command, Schema())
    assert [[term.id for term in terms] for terms in draft.clauses] == clauses


def test_every_kind_of_term_survives_the_editor():
    model = model_of(*([term] for term in [*TERMS[::2], Nearest(None, 3)]), group_identical=True)
    assert Draft.of(model).parse() == model


def test_advice_shows_beside_a_term_before_it_is_saved(manager, with_sources):
    form = editor_form((0, "city", "cosine", "30"), edit="add-people-keys")
    page = manager.page("blocking/", form).text
    assert "under 50%" in page
    assert page.count('name="term"') == 18


def test_versions_are_compared_and_restored(manager, with_pairs):
    suggested = manager.call("get", "blocking-model/").json()
    manager.call("put", "blocking-model/", SAME_ZIP)
    page = manager.page("blocking/versions/?from=1&to=2").text
    assert "Added</span> same zip" in page
    assert "Removed</span> each row&#x27;s 6 most similar" in page
    changes = manager.call("get", "blocking-model/versions/2/changes/1/").json()
    assert (changes["added"], len(changes["removed"])) == (["same zip"], len(suggested["clauses"]))
    assert manager.call("get", "blocking-model/versions/3/changes/1/").status_code == 404
    manager.page("blocking/versions/1/restore/", {})
    newest, *_ = manager.call("get", "blocking-model/versions/").json()["results"]
    assert (newest["version"], newest["model"]) == (3, suggested)


def test_the_history_has_each_estimate_beside_what_was_generated(manager, with_pairs):
    manager.job("estimates/")
    manager.call("put", "blocking-model/", SAME_ZIP)
    manager.job("estimates/")
    new, old = manager.call("get", "estimates/").json()["results"]
    assert (new["stale"], new["generated"], old["stale"], old["generated"]) == (
        False,
        None,
        True,
        {name: with_pairs[name] for name in ("pairs", "clauses")},
    )
    assert f"{with_pairs['pairs']:,}" in manager.page("blocking/estimates/").text


def test_a_verified_match_that_the_model_would_lose_is_open_to_inspection(manager):
    manager.upload("people", "name,zip\nAnn,1\nAnn,2\n")
    manager.answer((("people", "1"), ("people", "2")), "match")
    manager.call("put", "blocking-model/", SAME_ZIP)
    assert manager.job("estimates/")["result"]["lost_matches"] == 1
    page = manager.page("blocking/").text
    assert "Clause 1 fails on: same zip" in page
    assert "verify/pair/?left_source=people&amp;left_id=1" in page


def test_one_click_takes_a_filler_out_of_the_blocks(manager):
    manager.upload("people", "name,zip\n" + "Ann,11111\n" * 9 + "Bo,60617\n" * 2)
    manager.call("put", "blocking-model/", SAME_ZIP)
    assert manager.job("estimates/")["result"]["pairs"] == 37
    assert 'name="value" value="11111"' in manager.page("blocking/").text
    manager.page("blocking/mark-as-bad/", {"attribute": "zip", "value": "11111"})
    run_jobs()
    assert manager.call("get", "estimates/").json()["results"][0]["pairs"] == 1
    assert "“11111” in 9 records" in manager.page("blocking/").text


def test_generating_stops_once_at_the_warning_for_a_loose_clause(manager):
    manager.upload("people", "phone\n" + "".join(f"2125551{n:03}\n" for n in range(210)))

    def generate(length):
        manager.page("blocking/", editor_form((0, "phone", "prefix", length), then="generate"))
        run_jobs()
        return manager.page("blocking/")

    assert generate("9").context["pair_run"].pair_count == 945
    page = generate("1")
    assert page.context["pair_run"].pair_count == 945
    for words in ("over 100 comparisons", "To go ahead", "the prefix &quot;2&quot; of phone"):
        assert words in page.text
    assert "Mark as bad" not in page.text
    assert generate("1").context["pair_run"].pair_count == 21_945

    loose = {"kind": "prefix", "attribute": "phone", "length": 2}
    manager.call("put", "blocking-model/", {"clauses": [{"terms": [loose]}]})
    assert "over 100 comparisons" in manager.job("pair-runs/")["result"]["advice"][0]


def test_a_run_past_the_budget_leaves_the_last_good_pairs(manager, with_pairs):
    before = manager.download("pairs.csv")
    manager.call("put", "blocking-model/", {**SAME_ZIP, "pair_budget": 5})
    assert "Clause 1 (same zip)" in manager.job("pair-runs/", expect="failed")["error"]
    assert manager.download("pairs.csv") == before


def test_grouped_duplicates_are_in_the_export_and_in_one_cluster(manager):
    others = "".join(f"Name{n},{n}\n" for n in range(2, 40))
    manager.upload("people", "name,zip\n" + "Ann,1\n" * 4 + others)
    manager.call("put", "blocking-model/", {**SAME_ZIP, "group_identical": True})
    assert (
        manager.job("estimates/")["result"]["pairs"]
        == manager.job("pair-runs/")["result"]["pairs"]
        == 6
    )
    assert [row["clauses"] for row in manager.export("pairs.csv")] == ["grouped"] * 6
    assert manager.job("cluster-runs/")["result"]["clusters"] == 39


@pytest.mark.parametrize(
    ("within", "pairs", "clusters"),
    [
        ("makes no pairs", 0, 2),
        ("has one record per cluster at most", 1, 2),
        ("may have duplicates", 1, 1),
    ],
)
def test_a_source_is_excluded_from_pairs_or_from_clustering(manager, within, pairs, clusters):
    manager.upload("people", "name,zip\nAnn Lee,1\nAnn Lee,1\n")
    manager.page("sources/settings/", {field_name("within", "people"): within})
    manager.call("put", "blocking-model/", SAME_ZIP)
    assert manager.job("pair-runs/")["result"]["pairs"] == pairs
    assert manager.job("cluster-runs/")["result"]["clusters"] == clusters


def test_the_api_gives_the_editors_advice(manager, with_sources):
    names = ("first_name", "last_name", "address", "city", "zip")
    long = {"terms": [{"kind": "equal", "attribute": name} for name in names]}
    model = {"clauses": [*SAME_ZIP["clauses"], long], "pair_budget": 1}
    manager.call("put", "blocking-model/", model)
    first, (second,) = manager.call("get", "blocking-model/advice/").json()["clauses"]
    assert (first, "More than four terms" in second) == ([], True)
    manager.job("estimates/")
    assert "past the budget" in manager.results("estimates/")[0]["advice"][0]


def test_clustering_before_there_are_pairs_says_so(manager):
    manager.upload("people", "name,zip\nAnn,1\nBob,2\n")
    assert "no pairs" in manager.job("cluster-runs/", expect="failed")["error"]
