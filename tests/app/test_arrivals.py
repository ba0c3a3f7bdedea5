import csv

from django.core.files.base import ContentFile

from tests.app.test_refresh import as_csv

STRANGER = {"first_name": "Wolfgang", "last_name": "Quist", "email": "wq@elsewhere.example"}


def matches(person, values):
    return person.call("post", "match/", {"values": values}).json()["matches"]


def test_known_people_are_found_with_reasons_and_a_stranger_is_not(
    manager, curator, customers, with_clusters
):
    rows, entities = customers.sources["crm"].to_pylist()[:12], manager.entities()
    assert "Nothing is published" in curator.call("post", "match/", {"values": rows[0]}).text
    manager.job("publications/")
    (best, *_) = matches(curator, {name.upper(): value for name, value in rows[0].items()})
    assert (best["entity_id"], best["score"] > 0.9) == (entities["crm", rows[0]["id"]], True)
    assert "last_name" in best["golden"].keys() & {each["about"] for each in best["reasons"]}
    assert matches(curator, STRANGER) == matches(curator, {"email": " "}) == []
    assert "None of the columns" in curator.call("post", "match/", {"values": {"x": "y"}}).text

    file = ContentFile(as_csv([*rows, STRANGER]).encode(), "new.csv")
    job = manager.job("match-files/", {"file": file}, "multipart")
    text = manager.call("get", f"match-files/{job['id']}.csv").getvalue().decode()
    expected = [*(entities["crm", row["id"]] for row in rows), ""]
    assert [row["entity_id"] for row in csv.DictReader(text.splitlines())] == expected


def test_rules_match_against_what_is_published_and_look_ups_follow_edits(manager, with_teams):
    manager.job("publications/")
    manager.edit("E0000003", "merge", target="E0000002")
    (found,) = manager.page("look-up/", {"value:team": "green"}).context["found"]["matches"]
    assert (found["entity_id"], found["reasons"][0]["phrase"]) == ("E0000003", "team")
    for query in ("source=p&id=6", "entity_id=E0000003"):
        assert manager.call("get", f"lookup/?{query}").json() == {"entity_id": "E0000002"}
    assert manager.call("get", "lookup/?source=p&id=7").status_code == 404

    manager.job("erasures/", {"source": "p", "id": "6"})
    assert matches(manager, {"team": "green"}) == []
    assert matches(manager, {"team": "blue"})[0]["entity_id"] == "E0000002"
