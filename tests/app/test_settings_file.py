import csv
import sys
from collections import defaultdict

from django.core.files.uploadedfile import SimpleUploadedFile

from mastering.projects.services.projects import create_project
from mastering.site.cli import main
from tests.app.people import Person, named


def send_settings(person, text):
    file = SimpleUploadedFile("settings.yaml", text.encode())
    return person.call("post", "settings-imports/", {"file": file}, "multipart")


def golden_by_records(clusters, golden):
    """Without the ids, which `resolve` mints afresh."""
    records = defaultdict(set)
    for row in clusters:
        records[row["entity_id"]].add(named(row))
    return {frozenset(records[row.pop("entity_id")]): row for row in golden}


def test_resolve_gives_the_projects_results_from_its_files(
    manager, customers, customer_files, with_clusters, tmp_path, monkeypatch
):
    for _ in range(12):
        left, right = pair = manager.question()
        is_same = customers.person_of[left] == customers.person_of[right]
        manager.answer(pair, "match" if is_same else "distinct")
    large = [x for x in manager.groups().items() if len(x[1]) > 2]
    manager.edit(large[0][0], "split", large[0][1][:1], replace=True)
    manager.edit(large[1][0], "merge", target=large[2][0], replace=True)
    manager.call("post", f"clusters/{large[3][0]}/approval/")
    manager.call("post", f"entities/{large[3][0]}/overrides/", {"attribute": "city", "value": "X"})
    manager.set_rules(
        matching={"threshold": 0.8, "rules": ["clean(phone) AND last_name"]},
        survivorship={"base_rules": [{"test": "longest", "attribute": "address"}]},
    )
    manager.job("cluster-runs/")

    monkeypatch.chdir(tmp_path)
    flags = {"config": "settings.yaml", "labels": "labels.csv", "decisions": "decisions.json"}
    for name in flags.values():
        (tmp_path / name).write_text(manager.download(name))
    arguments = [*map(str, customer_files), *(f"--{flag}={x}" for flag, x in flags.items())]
    monkeypatch.setattr(sys, "argv", ["samewise", "resolve", "--out=out", *arguments])
    main()
    files = ("clusters.csv", "golden.csv")
    written = (csv.DictReader((tmp_path / "out" / x).read_text().splitlines()) for x in files)
    assert golden_by_records(*written) == golden_by_records(*map(manager.export, files))


def test_settings_go_to_another_project_and_come_back_the_same(manager, with_teams):
    manager.set_rules(survivorship={"column_rules": [{"attributes": ["points"], "action": "sum"}]})
    manager.job("blocking-model/suggest/")
    manager.page("cleaning/rules/", {"attribute": "team", "value": "green"})
    settings = manager.download("settings.yaml")
    other = Person(manager.user, create_project(manager.user, "Other").project)
    other.upload("p", "name,team,points,master\nDi,red,1,M1\nDi,red,2,M1\n")
    assert send_settings(other, settings).status_code == 204
    assert other.download("settings.yaml") == settings
    other.job("cluster-runs/")
    assert [row["points"] for row in other.export("golden.csv")] == ["3"]


def test_a_wrong_file_names_its_line_and_changes_nothing(manager, with_teams):
    before = manager.download("settings.yaml")
    refusal = send_settings(manager, "format: 1\nmatching:\n  rules:\n  - team\n  - taem\n")
    assert refusal.json()["detail"].startswith('Line 5, "matching.rules[1]"')
    assert manager.download("settings.yaml") == before
