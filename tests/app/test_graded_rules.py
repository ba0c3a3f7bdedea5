import shutil
import sys
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from mastering.site.cli import main
from mastering.sources.models import PreparedRun
from mastering.sources.queries import sizes
from tests.app.people import pair_form, pair_query, record_json, run_jobs
from tests.app.remembering import remembered

pytestmark = pytest.mark.slow

FAMILY = """first_name,last_name,address,zip,birth_date,email
Robert,Lee,1 Oak St,60617,1950-03-04,rl@example.com
Bob,Lee,1 Oak Street,60617,1950-03-04,
Ann,Lee,1 Oak St,60617,1952-07-21,ann@example.com
Cy,Young,9 Elm Rd,10001,,cy@example.com
Cy,Young,9 Elm Road,10001,,young@example.org
Di,Old,4 Pine Ct,94110,1971-02-17,
"""
DRAFT = {
    "window_keys": "soundex(surname)",
    "level": "person",
    "level0-attribute": ["surname", "given_name"],
    "level0-routine": ["SURNAME", "GIVENNAME"],
    "level0-thresholds0": ["100", "", ""],
    "level0-thresholds1": ["100", "90"],
    "level0-category": ["P", "S"],
    "level0-id": ["1", "2"],
    "level0-note": ["<b>", ""],
    "level0-grades0": ["a", "ab"],
    "level0-grades1": ["A", "B"],
    "use": "clusters",
}


def pair(one, other):
    return ("p", str(one)), ("p", str(other))


def groups(person, file_name="clusters.csv"):
    return [int(row["group_id"][1:]) for row in person.export(file_name)]


@pytest.fixture
@remembered
def with_family(manager):
    manager.upload("p", FAMILY)
    assert manager.call("put", "graded-rules/", {"name": "consumer"}).status_code == 200
    manager.job("cluster-runs/")


def test_both_levels_are_in_the_workbench_and_the_exports(manager, with_family):
    assert groups(manager) == groups(manager, "sources/p.csv") == [1, 1, 1, 2, 2, 3]
    assert groups(manager, "golden.csv") == [1, 1, 2, 2, 3]
    assert manager.call("get", "entities/E0000002/").json()["group_id"] == "G0000001"
    assert "q=G0000001" in manager.page("clusters/E0000002/").text
    assert manager.results("groups/?q=ann lee")[0]["entity_ids"] == ["E0000001", "E0000002"]
    listed = manager.page("clustering/groups/?q=e0000003").text
    assert ("E0000004" in listed, "E0000001" in listed) == (True, False)


def test_a_pair_shows_its_scores_grades_and_pattern(manager, with_family):
    household, individual = manager.call("get", f"grades/?{pair_query(pair(1, 2))}").json()[
        "levels"
    ]
    assert (household["result"], individual["pattern"]) == ("pass", "P100")
    assert [*individual["fields"][0].values()][2:] == ["ROBERT", "BOB", 90, "A"]
    assert "by the pattern F901" in manager.page(f"verify/pair/?{pair_query(pair(1, 3))}").text
    why = manager.call("get", f"why/?{pair_query(pair(1, 2))}").json()
    assert why["chain"][0]["reason"] == "the pattern P100"
    assert {row["pattern"] for row in manager.export("graded-pairs.csv")} >= {"F901", "S303"}


def test_a_suspect_goes_to_the_desk_and_its_label_decides(manager, with_family):
    assert "A suspect by the pattern S303" in manager.page("label/").text
    assert manager.question() == pair(4, 5)
    assert "GIVENNAME" in manager.page(f"label/opinion/?{pair_query(pair(4, 5))}").text
    manager.answer(pair(4, 5), "match", verified=True)
    patterns = manager.call("get", "graded-rules/patterns/").json()["patterns"]
    (suspects,) = (each for each in patterns if each["pattern"] == "S303")
    assert (suspects["pairs"], suspects["matches"], suspects["precision"]) == (1, 1, 1)
    assert manager.job("cluster-runs/")["result"]["clusters"] == 4
    assert manager.question() is None


def test_group_ids_outlast_new_records_edits_and_a_run_without_groups(manager, with_family):
    manager.job("publications/")
    assert groups(manager, "published/clusters.csv") == [1, 1, 1, 2, 2, 3]
    edit = manager.edit("E0000005", "merge", target="E0000003")
    assert groups(manager) == [1, 1, 1, 2, 2, 2]
    assert manager.results("groups/?q=G0000002")[0]["records"] == 3
    old = manager.call("get", "groups/?q=G0000003").json()
    assert [each["group_id"] for each in old["results"]] == ["G0000002"]
    assert [each["happening"] for each in old["history"]] == ["minted", "merged into"]
    assert "are now in G0000002" in manager.page("clustering/groups/?q=G0000003").text
    manager.job("publications/")
    (change,) = manager.export("published/group-changes.csv")
    assert [*change.values()] == ["p", "6", "changed", "G0000003", "G0000002"]
    manager.call("post", f"edits/{edit['id']}/undo/")

    manager.set_rules(matching={"method": "rules", "rules": ["email"]})
    manager.job("cluster-runs/")
    assert "group_id" not in manager.export("clusters.csv")[0]
    manager.upload(
        "a", f"{FAMILY.splitlines()[0]}\nEd,New,2 Ash Ln,30303,,\nFlo,Old,4 Pine Ct,94110,,"
    )
    manager.call("put", "graded-rules/", {"name": "consumer", "use": "groups"})
    manager.job("cluster-runs/")
    assert groups(manager) == [4, 3, 1, 1, 1, 2, 2, 3]
    assert manager.job("publications/")["result"]["changes"]["new"] == 2


def test_the_editor_warns_counts_tries_and_saves(manager, with_family):
    checked = manager.page("clustering/graded/check/", DRAFT).text
    assert "decided above it, by P1" in checked
    assert 'id="pairs0-0" hx-swap-oob="true">2<' in checked
    values = {"routine": "GIVENNAME", "left": "Dr Bob", "right": "robert"}
    assert (
        "<b>90</b>: grade <b>B</b>" in manager.page("clustering/graded/try/", DRAFT | values).text
    )
    records = {"try": "records", **pair_form(pair(4, 5))}
    assert "P1: &lt;b&gt;" in manager.page("clustering/graded/try/", DRAFT | records).text

    refused = manager.page("clustering/graded/", DRAFT | {"level0-grades1": ["Z", ""], "save": ""})
    assert '"Z" is not a grade' in unescape(refused.text)
    assert 'value="Z"' in refused.text
    manager.page("clustering/graded/", DRAFT | {"step": "remove-field 0 0", "save": ""})
    (level,) = manager.call("get", "graded-rules/").json()["rules"]["levels"]
    assert level["patterns"] == ["P1 [AB] (<b>)", "S2 B"]
    assert "the rules or the threshold have changed" in manager.page("clusters/").text


def test_a_job_counts_for_the_editor_of_a_large_project(manager, with_family, monkeypatch):
    def checked(**more):
        return manager.page("clustering/graded/check/", DRAFT | more).text

    at_once = checked()
    shutil.rmtree(PreparedRun.current(manager.project).folder / "derived")
    monkeypatch.setattr(sizes, "MOST_RECORDS_IN_A_PAGE", 1)
    assert "Count the pairs" in checked()
    assert "Working on" in manager.take_offer("clustering/graded/check/", DRAFT).text
    run_jobs()
    assert checked().split() == at_once.split()
    assert "Count the pairs" in checked(window_keys="given_name")
    manager.answer(pair(4, 5), "match", verified=True)
    assert "Count the pairs" in checked()


def test_the_api_checks_and_tries_rules_without_saving_them(manager, with_family):
    def rules(*patterns):
        fields = [{"attribute": "surname", "routine": "SURNAME", "thresholds": [100]}]
        level = {"name": "family", "fields": fields, "patterns": patterns}
        return {"rules": {"window_keys": ["surname"], "levels": [level]}}

    saved = manager.call("get", "graded-rules/").json()
    checked = manager.call("post", "graded-rules/check/", rules("P1 A", "S2 A")).json()
    first, second, *_ = checked["patterns"]
    assert (first["pairs"], first["never_fires"], second["pairs"]) == (4, None, 0)
    assert "by P1" in second["never_fires"]
    left, right = map(record_json, pair(1, 3))
    body = {"left": left, "right": right}
    tried = manager.call("post", "graded-rules/try/", body | rules("P1 A")).json()
    assert (tried["run"], tried["levels"][0]["pattern"]) == (None, "P1")
    for route in ("check", "try"):
        refused = manager.call("post", f"graded-rules/{route}/", body | rules("P1 Z"))
        assert '"Z" is not a grade' in refused.json()["detail"]
    assert manager.call("get", "graded-rules/").json() == saved


def test_a_faulty_rule_file_is_refused_with_its_line(manager, with_family):
    text = manager.download("graded-rules.yaml").replace("STREETS", "ROADS")
    line = text[: text.index("ROADS")].count("\n") + 1
    file = SimpleUploadedFile("rules.yaml", text.encode())
    refusal = manager.call("put", "graded-rules/", {"file": file}, "multipart").json()["detail"]
    assert refusal.startswith(f"Line {line}, ")


def test_rules_are_set_against_the_learner_and_repeat_on_the_command_line(
    manager, with_clusters, customer_files, tmp_path, monkeypatch
):
    manager.call("put", "graded-rules/", {"name": "consumer", "use": "trial"})
    assert "results are out of date:" not in manager.page("clusters/").text
    patterns = manager.call("get", "graded-rules/patterns/").json()["patterns"]
    differing = sum(each["disagreements"] for each in patterns if each["level"] == "individual")
    listed = manager.results("graded-rules/pairs/?disagreeing=1")
    assert len(listed) == differing > 0
    threshold = manager.results("cluster-runs/")[0]["threshold"]
    assert all(each["pattern"].startswith("P") != (each["score"] > threshold) for each in listed)
    assert listed[0]["left"]["id"] in manager.page("clustering/graded/pairs/?disagreeing=1").text

    manager.call("put", "graded-rules/", {"name": "consumer"})
    manager.job("cluster-runs/")
    (tmp_path / "settings.yaml").write_text(manager.download("settings.yaml"))
    arguments = [f"--config={tmp_path}/settings.yaml", f"--out={tmp_path}"]
    monkeypatch.setattr(sys, "argv", ["samewise", "resolve", *map(str, customer_files), *arguments])
    main()
    assert (tmp_path / "graded-pairs.csv").read_text() == manager.download("graded-pairs.csv")


def test_an_arrival_is_paired_by_the_blocking_model_as_in_the_run(manager):
    manager.upload("p", FAMILY)
    manager.page("clustering/graded/", DRAFT | {"window_keys": "email", "save": ""})
    by_surname = {"clauses": [{"terms": [{"kind": "equal", "attribute": "last_name"}]}]}
    manager.call("put", "blocking-model/", by_surname)
    for route in ("pair-runs/", "cluster-runs/", "publications/"):
        manager.job(route)
    answer = manager.call("post", "match/", {"values": {"first_name": "Di", "last_name": "Old"}})
    assert [each["record"]["id"] for each in answer.json()["matches"]] == ["6"]


def test_the_blocking_editor_takes_window_keys(manager, with_family):
    term = {"attribute-1": "last_name", "kind-1": "window soundex", "number-1": ""}
    manager.page(
        "blocking/", {"term": "1", "clause-1": "1", **term, "pair_budget": "99", "save": ""}
    )
    (clause,) = manager.call("get", "blocking-model/").json()["clauses"]
    assert (clause["terms"][0]["kind"], clause["terms"][0]["piece"]) == ("window", "soundex")
    assert 'value="window soundex" selected' in manager.page("blocking/").text
    assert manager.job("pair-runs/")["result"]["pairs"] == 4


def test_groups_and_the_merge_list_follow_a_refresh_and_an_erasure(manager):
    header, *rows = FAMILY.splitlines()
    lines = [f"id,{header}", *(f"k{number},{row}" for number, row in enumerate(rows, 1))]
    manager.upload("p", "\n".join(lines), id_column="id")
    manager.call("put", "graded-rules/", {"name": "consumer"})
    manager.job("cluster-runs/")
    manager.job("publications/")
    manager.refresh("p", f"{lines[0]}\nk0,Flo,Old,4 Pine Ct,94110,,\n", mode="upsert")
    assert groups(manager) == [3, 1, 1, 1, 2, 2, 3]
    assert "k2" in manager.download("merge-list.csv")

    manager.job("erasures/", {"source": "p", "id": "k2"})
    assert groups(manager) == [3, 1, 1, 2, 2, 3]
    for name in ("merge-list", "published/merge-list", "graded-pairs"):
        assert "k2" not in manager.download(f"{name}.csv")
