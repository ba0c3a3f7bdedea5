from django.apps import apps

from tests.app.people import run_jobs


def test_a_manager_reads_who_exported_what(manager, curator, with_teams):
    curator.export("golden.csv")
    (entry,) = manager.results("audit-log/?action=exported&username=CURATOR")
    assert (entry["username"], entry["details"]) == ("curator", {"file": "golden.csv"})
    found = manager.results("audit-log/?username=curator")
    assert [each["action"] for each in found] == ["exported", "member set"]
    assert "file: golden.csv" in manager.page("log/").text


def test_a_project_is_not_archived_while_it_has_a_job(manager, with_teams):
    manager.call("post", "cluster-runs/")
    assert "job under way" in manager.call("post", "archive/").json()["detail"]
    run_jobs()
    assert "This project is archived" in manager.page("archive/", {"action": "archive"}).text


def test_deletion_leaves_no_row_and_no_file_but_the_log_of_exports(
    admin, manager, project, with_four_records
):
    manager.answer(manager.question(), "match")
    for route in ("cluster-runs/", "publications/"):
        manager.job(route)
    manager.export("clusters.csv")
    assert "Archive the project before" in manager.call("delete", "").json()["detail"]
    manager.call("post", "archive/")
    assert "nothing was deleted" in manager.page("archive/", {"action": "delete", "name": "x"}).text
    assert "is deleted" in manager.page("archive/", {"action": "delete", "name": project.name}).text

    ours = [x for x in apps.get_models() if x.__module__.startswith(("mastering", "labeling"))]
    assert {x.__name__ for x in ours if x.objects.exists()} == {"ApiToken", "AuditEntry"}
    assert not project.folder.exists()
    kept = admin.api.get("/api/v1/audit-log/?username=manager").json()["results"]
    assert [each["action"] for each in kept[:2]] == ["project deleted", "exported"]
    assert [each["action"] for each in kept[2:]] == ["token created", "user created"]
