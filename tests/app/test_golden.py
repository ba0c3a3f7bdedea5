import json

import pytest

from tests.app.test_renaming import override

RED, BLUE = "E0000001", "E0000002"
MOST_POINTS = {"base_rules": [{"test": "max", "attribute": "points"}]}
pytestmark = pytest.mark.usefixtures("with_teams")


def names(person):
    return {row["entity_id"]: row["name"] for row in person.export("golden.csv")}


def test_rules_change_the_golden_records_with_no_new_run_and_name_their_donor(manager):
    assert names(manager)[RED] == "Anna"
    manager.set_rules(survivorship=MOST_POINTS)
    assert names(manager)[RED] == "Annie"
    first = manager.export("lineage.csv")[0]
    assert (first["value"], first["id"], first["rule"]) == (
        "Annie",
        "3",
        "base rule 1: max (points)",
    )
    assert "p 3: base rule 1" in manager.page(f"clusters/{RED}/").text


def test_the_editor_previews_rules_before_they_are_saved(manager):
    form = {"base": "base0", "base0-test": "shortest", "base0-attribute": "name"}
    assert manager.page("golden/", form).context["previews"][RED][0].value == "Ann"
    assert names(manager)[RED] == "Anna"
    manager.page("golden/", {**form, "save": ""})
    assert names(manager)[RED] == "Ann"


def test_the_editor_saves_the_preferred_source_and_the_date_of_the_newest(manager):
    manager.page("golden/", {"preferred_sources": ["p", ""], "newest_by": "points", "save": ""})
    saved = manager.call("get", "rules/").json()["survivorship"]
    assert (saved["preferred_sources"], saved["newest_by"]) == (["p"], "points")


def test_a_minoritys_value_is_flagged_until_it_is_overridden(verifier):
    assert "Only 1 of 3 records say so" in verifier.page(f"clusters/{RED}/").text
    assert "Only 1 of 3 records say so" in verifier.page("golden/warnings/").text
    line = verifier.call("get", f"entities/{RED}/").json()["lineage"]["name"]
    assert (line["other_values"], line["warning"]) == ("Ann | Annie", "only 1 of 3 records say so")
    verifier.call("post", f"entities/{RED}/overrides/", {"attribute": "name", "value": "Anne"})
    assert verifier.export("warnings.csv") == []
    assert "needs a column tagged as an address" in verifier.page("golden/mailing-list/").text


def test_an_erased_records_values_leave_the_published_lineage(manager):
    manager.job("publications/")
    assert "Annie" in manager.download("published/lineage.csv")
    manager.job("erasures/", {"source": "p", "id": "3"})
    assert "Annie" not in manager.download("published/lineage.csv")
    assert "Anna" in manager.download("published/lineage.csv")


def test_an_override_survives_reruns_and_is_flagged_when_its_entity_splits(verifier):
    verifier.call("post", f"entities/{RED}/overrides/", {"attribute": "name", "value": "Anne"})
    verifier.job("cluster-runs/")
    assert names(verifier)[RED] == "Anne"
    assert "Split or merged since" not in verifier.page("golden/overrides/").text

    verifier.edit(RED, "split", [("p", "1")])
    assert (names(verifier)[RED], names(verifier)["E0000004"]) == ("Anne", "Ann")
    assert "Split or merged since" in verifier.page("golden/overrides/").text
    verifier.call("post", f"entities/{RED}/overrides/", {"attribute": "name", "value": None})
    assert names(verifier)[RED] == "Anna"


def test_the_rule_editor_counts_sets_and_points_at_a_wrong_name(manager):
    page = manager.page("clustering/rules/preview/", {"rules": "team AND master\nname OR taem"})
    good, bad = page.context["previews"]
    assert (good.sets, good.sets_of_several, good.largest[0][0]) == (4, 2, 2)
    assert "<mark>taem</mark>" in page.text
    assert 'Did you mean "team"' in bad.error


def test_a_verifier_finds_the_overrides_from_the_side_bar(verifier, with_teams):
    assert "golden/warnings/" in verifier.page("results/").text
    assert "golden/overrides/" in verifier.page("golden/warnings/").text


@pytest.mark.parametrize("leaving", ["4", "5"])
def test_an_override_stays_with_the_entity_when_a_record_is_split_off(verifier, leaving):
    override(verifier, BLUE, "Robert")
    verifier.edit(BLUE, "split", [("p", leaving)])
    assert verifier.entities()["p", leaving] != BLUE
    for _ in ("edited", "run again"):
        assert [entity for entity, name in names(verifier).items() if name == "Robert"] == [BLUE]
        verifier.job("cluster-runs/")
    (exported,) = json.loads(verifier.download("decisions.json"))["overrides"]
    assert exported["records"] == [[*each] for each in verifier.groups()[BLUE]]


def test_after_a_merge_each_override_is_removed_by_itself(manager, verifier):
    override(verifier, RED, "Anne")
    override(manager, BLUE, "Robert")
    verifier.edit(BLUE, "merge", target=RED)
    listed = verifier.results("overrides/")
    assert [(x["value"], x["outranked"]) for x in listed] == [("Anne", True), ("Robert", False)]
    override(verifier, RED, None)
    assert names(verifier)[RED] == "Robert"
    again = {"attribute": "name", "value": None, "replacing": listed[0]["id"]}
    assert verifier.call("post", f"entities/{RED}/overrides/", again).status_code == 409
    assert [each["username"] for each in verifier.results("overrides/")] == ["manager"]


def test_an_override_keeps_its_line_breaks_and_a_blank_one_is_in_the_lineage(verifier):
    page = verifier.page(f"clusters/{RED}/")
    form = {"attribute": "name", "fingerprint": page.context["cluster"].fingerprint}
    verifier.page(f"golden/overrides/{RED}/", {**form, "value": "Ann\r\nc/o Bob"})
    assert names(verifier)[RED] == "Ann\nc/o Bob"
    assert ">Ann\nc/o Bob</textarea>" in verifier.page(f"clusters/{RED}/").text
    override(verifier, RED, "", "team")
    row = next(x for x in verifier.export("lineage.csv") if x["attribute"] == "team")
    assert (row["entity_id"], row["value"], row["rule"]) == (RED, "", "set by a verifier")
    assert "team" in verifier.call("get", f"entities/{RED}/").json()["lineage"]
