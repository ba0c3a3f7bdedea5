import pytest

RED = "E0000001"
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
    assert "p 3, base rule 1" in manager.page(f"clusters/{RED}/").text


def test_the_editor_previews_rules_before_they_are_saved(manager):
    form = {"base": "base0", "base0-test": "shortest", "base0-attribute": "name"}
    assert manager.page("golden/", form).context["previews"][RED][0].value == "Ann"
    assert names(manager)[RED] == "Anna"
    manager.page("golden/", {**form, "save": ""})
    assert names(manager)[RED] == "Ann"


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


def test_a_verifier_finds_the_overrides_in_the_side_bar(verifier, with_teams):
    assert "golden/overrides/" in verifier.page("verify/").text
