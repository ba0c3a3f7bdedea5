import csv
from itertools import cycle, product

import pytest
from django.core.files.base import ContentFile

from mastering.upkeep import arrivals
from tests.app.people import run_jobs
from tests.app.test_refresh import as_csv

pytestmark = pytest.mark.slow

STRANGER = {"first_name": "Wolfgang", "last_name": "Quist", "email": "wq@elsewhere.example"}


def matches(person, values):
    return person.call("post", "match/", {"values": values}).json()["matches"]


def match_file(person, rows, expect="succeeded", **more):
    file = ContentFile(as_csv(rows).encode(), "new.csv")
    return person.job("match-files/", {"file": file, **more}, "multipart", expect)


def matched(person, job):
    text = person.call("get", f"match-files/{job['id']}.csv").getvalue().decode()
    return [row["entity_id"] for row in csv.DictReader(text.splitlines())]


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

    expected = [*(entities["crm", row["id"]] for row in rows), ""]
    assert matched(manager, match_file(manager, [*rows, STRANGER])) == expected
    foreign = [
        {"Kunde": f"{row.pop('last_name')}, {row.pop('first_name')}", "id": row.pop("id")}
        | {f"Feld {place}": value for place, value in enumerate(row.values())}
        for row in rows
    ]
    job = match_file(manager, foreign)
    assert matched(manager, job) == expected[:-1]
    guessed = {each["name"]: each["attribute"] for each in job["result"]["columns"]}
    assert (guessed["Kunde"], guessed["id"]) == ("full_name", None)


@pytest.mark.parametrize("columns", [["Supplier"], ["Supplier", "Town"]], ids=len)
def test_a_project_with_no_duplicates_knows_its_own_records_under_other_headers(manager, columns):
    firms = product(
        ["Acme", "Borealis", "Cobalt", "Dunmore", "Everglade", "Foxglove", "Gannet", "Halcyon"],
        ["Tools Ltd", "Paper GmbH", "Freight Inc", "Dairy", "Windows LLC"],
    )
    towns = cycle(["Leeds", "York", "Ulm", "Reno", "Cork", "Bath", "Oslo"])
    values = [(" ".join(each), next(towns))[: len(columns)] for each in firms]
    rows = [dict(zip(columns, each, strict=True)) for each in values]
    file = ContentFile(as_csv(rows).encode(), "suppliers.csv")
    manager.job("sources/", {"file": file, "name": "suppliers"}, "multipart")
    for step in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/", "publications/"):
        manager.job(step)
    own = [manager.entities()["suppliers", str(number + 1)] for number in range(len(rows))]
    assert len({*own}) == len(rows)

    values.append(("Zenith Plumbing", "Leeds"))
    invoices = [dict(zip(["Payee", "Ort"][: len(columns)], x, strict=False)) for x in values]
    assert matched(manager, match_file(manager, invoices)) == [*own, ""]
    for row in (rows[7], invoices[7]):
        assert [each["entity_id"] for each in matches(manager, row)] == [own[7]]


def test_a_files_columns_can_be_corrected_and_its_result_outlasts_a_failure(
    manager, with_teams, monkeypatch
):
    manager.job("publications/")
    rows = [{"name": "Di", "Side": each} for each in ("pink", "green", "black")]
    first = match_file(manager, rows)
    assert (matched(manager, first), first["result"]["unused_columns"]) == (["", "", ""], ["Side"])
    assert "Left out: Side." in manager.page("look-up/").text
    with monkeypatch.context() as broken:
        broken.setattr(arrivals, "write_parquet", lambda *_: 1 / 0)
        match_file(manager, rows, "failed", columns='{"Side": "team"}')
    assert matched(manager, first) == ["", "", ""]

    manager.page("look-up/files/", {"again": first["id"], "column:Side": "team"})
    run_jobs()
    assert matched(manager, manager.results("jobs/")[0]) == ["", "E0000003", ""]
    assert manager.call("get", f"match-files/{first['id']}.csv").status_code == 404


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


def test_a_look_up_shows_what_shares_an_email_though_no_rule_matches_it(manager):
    manager.upload("p", "full name,email\nAnn Lee,ann@example.org\nBo Ng,bo@example.org")
    manager.set_rules(matching={"method": "rules", "rules": ['email AND "full name"']})
    manager.job("cluster-runs/")
    manager.job("publications/")
    found = manager.call("post", "match/", {"values": {"email": "BO@example.org"}}).json()
    assert found["matches"] == []
    assert [(x["record"]["id"], x["same"]) for x in found["near_misses"]] == [("2", ["email"])]
    page = manager.page("look-up/", {"value:email": "bo@example.org"}).text
    assert ">Bo Ng</a>" in page
    assert "Same email" in page


def test_a_publication_too_large_for_memory_is_not_loaded(manager, with_clusters, settings):
    manager.job("publications/")
    settings.JOB_MEMORY = 1_000

    refused = manager.call("post", "match/", {"values": STRANGER})

    assert refused.status_code == 400
    assert "raise SAMEWISE_JOB_MEMORY_GB to 1," in refused.text
