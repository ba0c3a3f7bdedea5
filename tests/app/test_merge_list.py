import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from mastering.sources.queries import sizes
from tests.app.people import pair_query, run_jobs

pytestmark = pytest.mark.usefixtures("with_teams")


def merges(person, file_name="merge-list.csv"):
    return [f"{row['keep_id']}<{row['drop_id']}" for row in person.export(file_name)]


def send(person, route, text, **more):
    file = SimpleUploadedFile("pairs.csv", text.encode())
    return person.call("post", route, {"file": file, **more}, "multipart").json()


def test_the_list_follows_criteria_and_edits_at_once_and_the_published_one_does_not(manager):
    assert merges(manager) == ["2<1", "2<3", "4<5"]
    criterion = {"criterion0-test": "max", "criterion0-attribute": "points"}
    named = {"criterion": "criterion0", **criterion, "criterion0-name": "<Most points>"}
    manager.page("merge-list/settings/", {**named, "save": ""})
    assert merges(manager) == ["3<1", "3<2", "5<4"]
    page = manager.page("merge-list/?q=E0000002").text
    assert ("&lt;Most points&gt;" in page, "Rob" in page, "Annie" in page) == (True, True, False)

    manager.job("publications/")
    manager.edit("E0000001", "split", [("p", "3")])
    assert merges(manager) == ["2<1", "5<4"]
    assert merges(manager, "published/merge-list.csv") == ["3<1", "3<2", "5<4"]


def test_the_pages_of_a_large_project_leave_making_the_list_to_a_job(manager, monkeypatch):
    monkeypatch.setattr(sizes, "MOST_RECORDS_IN_A_PAGE", 5)
    for page in ("", "suppressed/", "patterns/"):
        assert "has not been worked out" in manager.page(f"merge-list/{page}").text
    manager.take_offer("merge-list/")
    assert "<progress" in manager.page("merge-list/").text
    run_jobs()
    assert "Annie" in manager.page("merge-list/").text

    manager.edit("E0000001", "split", [("p", "3")])
    assert "has not been worked out" in manager.page("merge-list/").text
    assert manager.job("merge-list/")["result"]["to_drop"] == 2
    assert "<b>2</b> records to drop" in manager.page("merge-list/").text


def test_a_distinct_that_is_newer_than_the_run_takes_its_pair_off_the_list(manager):
    manager.answer((("p", "4"), ("p", "5")), "distinct", verified=True)
    assert merges(manager) == ["2<1", "2<3"]
    assert "a verified distinct" in manager.page("merge-list/suppressed/").text


def test_relationships_and_a_household_column_leave_records_off(manager):
    added = send(manager, "relationships/", "left_id,right_id\n2,3\n3,2\n1,99\n")
    assert added == {"added": 2, "known": 0, "waiting": 1}
    manager.set_rules(merge_list={"household": "master", "keep_apart": False})
    assert merges(manager) == []
    assert [(x["id"], x["reason"]) for x in manager.results("merge-list/suppressed/")] == [
        ("1", "the same master"),
        ("3", "a listed relationship"),
        ("5", "the same master"),
    ]
    assert "results are out of date:" not in manager.page("clusters/").text
    manager.call("delete", "relationships/")
    assert (merges(manager), manager.export("relationships.csv")) == (["2<3"], [])


def test_related_records_can_be_kept_apart(manager):
    send(manager, "relationships/", "left_id,right_id\n1,2\n")
    send(manager, "relationships/", "left_id,right_id\n4,5\n", replace=True)
    assert "the records to keep apart have changed" in manager.page("merge-list/").text
    assert manager.job("cluster-runs/")["result"]["clusters"] == 4
    why = manager.call("get", f"why/?{pair_query((('p', '4'), ('p', '5')))}").json()
    assert "related records" in why["obstacles"][0]["reason"]
    assert [(x["id"], x["related_id"]) for x in manager.export("suppressed.csv")] == [("5", "4")]


def test_past_merges_become_verified_matches(manager):
    preview = send(manager, "past-merges/", "keep_id,drop_id\n4,6\n4,77\n")
    assert (preview["new"], len(preview["unknown"])) == (1, 1)
    manager.call("post", f"label-imports/{preview['id']}/")
    assert [row["verdict"] for row in manager.export("labels.csv")] == ["match"]
    manager.job("cluster-runs/")
    assert manager.results("merge-list/?q=6")[0]["matched_by"] == "a person's decision"
    assert "Line 2" in send(manager, "past-merges/", "keep_id,drop_id\n4,4\n")["detail"]


def test_an_exact_pass_joins_the_next_run_and_the_report_counts_its_pairs(manager):
    manager.page("merge-list/exact-passes/", {"columns": ["master"]})
    assert manager.job("cluster-runs/")["result"]["clusters"] == 2
    report = manager.results("merge-list/patterns/")
    assert sum(row["pairs"] for row in report) == 4
    assert {row["posterior"] for row in report} == {1}
    assert "disagree" in manager.page("merge-list/patterns/").text


def test_the_report_can_be_cut_to_the_likely_matches(manager):
    manager.upload("q", "name,team,points,master\nAnna,red,5,M7\n")
    manager.set_rules(matching={})
    for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/"):
        manager.job(route)
    every, likely = (manager.results(f"merge-list/patterns/{x}") for x in ("", "?likely=1"))
    assert likely == [each for each in every if each["posterior"] >= 0.5] != every
    assert len(manager.page("merge-list/patterns/?likely=1").context["rows"]) == len(likely) > 0
