import pytest

from mastering.sources.forms.mapping import field_name
from tests.app.people import run_jobs
from tests.app.remembering import remembered


@pytest.fixture
@remembered
def two_sources(manager):
    manager.upload("crm", "name,email\nAda Quill,ada@example.com\nBo Marsh,none@example.com\n")
    manager.upload("shop", "last_name,first_name,contact\nQuill,Ada,N/A\nQuill,Cy,\n")


def save(manager, *settings, path="attributes/"):
    page = manager.page(path, {field_name(*parts): value for *parts, value in settings})
    run_jobs()
    return page.text


def prepared(manager, attribute):
    return [row[attribute] for row in manager.export("prepared.csv")]


def test_the_page_shows_each_columns_profile_and_suggested_tag(manager, two_sources):
    page = manager.page("attributes/").text
    assert '<option value="surname" selected>' in page
    assert 'Quill <span class="muted">×2</span>' in page
    assert "50%" in page


def test_a_given_name_and_a_surname_can_feed_a_full_name(manager, two_sources):
    moves = [("feeds", "shop", column, "name") for column in ("last_name", "first_name")]
    save(manager, *moves, ("tag", "name", "full_name"), ("name", "name", "person"))
    assert prepared(manager, "person") == ["ADA QUILL", "BO MARSH", "ADA QUILL", "CY QUILL"]
    assert list(manager.export("prepared.csv")[0]) == ["source", "id", "person", "email", "contact"]

    save(manager, ("place", "shop", "first_name", "3"))
    assert prepared(manager, "person")[2] == "QUILL ADA"
    save(manager, ("joined", "shop", "person", "several"))
    assert prepared(manager, "person")[2] == "QUILL | ADA"
    save(manager, ("feeds", "shop", "first_name", ""))
    assert prepared(manager, "first_name") == ["", "", "ADA", "CY"]


def test_a_manager_takes_a_mobile_number_out_of_its_pool(manager):
    manager.upload("crm", "name,home_phone,mobile_phone\nAda Quill,,202 555 0101\n")
    assert '<option value="yes" selected>' in manager.page("attributes/").text
    save(manager)
    assert prepared(manager, "home_phone") == prepared(manager, "mobile_phone") == ["2025550101"]
    save(manager, ("pooled", "mobile_phone", "no"))
    assert prepared(manager, "home_phone") == [""]


def test_two_attributes_cannot_share_a_name_and_what_was_typed_stays(manager, two_sources):
    before = manager.call("get", "schema/").json()
    page = save(manager, ("name", "contact", "email"), ("tag", "contact", "url"))
    assert "Two attributes are called" in page
    assert '<option value="url" selected>' in page
    assert manager.call("get", "schema/").json() == before


def test_a_program_puts_a_whole_schema_and_a_wrong_one_is_refused(manager, two_sources):
    schema = manager.call("get", "schema/").json()
    schema["attributes"][0]["tag"] = "foreign_key"
    assert manager.call("put", "schema/", schema).json() == schema
    schema["sources"][0]["feeds"]["email"]["columns"] = ["name"]
    assert "must belong to one attribute" in manager.call("put", "schema/", schema).json()["detail"]


def test_bad_values_are_listed_and_a_manager_allows_one_and_marks_others(manager, two_sources):
    manager.job("cleanings/")
    assert "Junk email name" in manager.page("cleaning/bad-values/").text
    manager.page(
        "cleaning/rules/", {"attribute": "email", "value": "none@example.com", "allowed": "true"}
    )
    assert "have changed" not in manager.page("cleaning/").text, "a job is under way"
    pattern = {"value": "qu*", "is_pattern": "on"}
    manager.page("cleaning/rules/", pattern)
    run_jobs()
    assert manager.call("get", "bad-values/").json()["results"] == [
        {"attribute": "last_name", "value": "Quill", "reason": "marked as bad", "records": 2},
        {"attribute": "contact", "value": "N/A", "reason": "placeholder", "records": 1},
    ]
    manager.page("cleaning/rules/", {**pattern, "remove": ""})
    run_jobs()
    assert manager.export("ignored-values.csv") == [
        {
            "source": "shop",
            "id": "1",
            "attribute": "contact",
            "value": "N/A",
            "reason": "placeholder",
        }
    ]


def test_original_values_stay_on_show_beside_prepared_ones(manager, two_sources):
    assert "Clean now" in manager.page("cleaning/").text
    manager.job("cleanings/")
    page = manager.page("cleaning/?q=marsh").text
    assert "Bo Marsh" in page
    assert "BO MARSH" in page
    assert "junk email name" in page
    assert "Ada" not in page


def test_no_bad_value_reaches_a_golden_record(manager, two_sources):
    for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/"):
        manager.job(route)
    assert {row["email"] for row in manager.export("golden.csv")} == {"ada@example.com", ""}


def test_a_manager_extends_a_lookup_table(manager):
    manager.upload("a", "address\nLange Gs. 4\n")
    assert "Line 1" in manager.page("cleaning/lookups/", {"address_words": "Gs"}).text
    assert "GS = GASSE" in manager.page("cleaning/lookups/", {"address_words": "Gs = Gasse"}).text
    run_jobs()
    assert prepared(manager, "address") == ["4 LANGE GASSE"]


def test_ambiguous_dates_are_named_until_a_manager_gives_their_order(manager):
    manager.upload("a", "dob\n03/04/1990\n")
    assert "ambiguous" in manager.job("cleanings/")["result"]["notes"][0]
    assert "ambiguous" in manager.page("cleaning/").text
    save(manager, ("dates", "a", "day-first"), path="sources/settings/")
    assert "ambiguous" not in manager.page("cleaning/").text
    assert prepared(manager, "dob") == ["19900403"]
