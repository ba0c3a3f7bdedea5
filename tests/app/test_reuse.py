"""A project's settings and model, used again on other files."""

import csv
import json
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from mastering.projects.models import Project
from mastering.projects.services.projects import create_project
from mastering.site.cli import main
from tests.app.forms import form_in
from tests.app.people import Person, named, run_jobs
from tests.app.remembering import remembered

# These names sort the other way round, and the model knows its sources by their order.
NEW_NAMES = {"crm": "z-crm", "shop": "y-shop", "support": "x-support"}
MARCH = "Who,Side,points,extra\nDi,red,1,a\nDee,red,2,b\nEd,blue,3,c\n"


@pytest.fixture
@remembered
def with_labels(manager, customers, with_clusters):
    for _ in range(12):
        left, right = pair = manager.question()
        is_same = customers.person_of[left] == customers.person_of[right]
        manager.answer(pair, "match" if is_same else "distinct")
    manager.job("cluster-runs/")


@pytest.fixture
def other(manager, with_teams):
    """A project with other names for the file and columns of the manager's, and one less."""
    manager.set_rules(
        matching={"method": "rules", "rules": ["team", "name AND master"]},
        survivorship={"preferred_sources": ["p"]},
    )
    person = Person(manager.user, create_project(manager.user, "March").project)
    person.upload("march", MARCH)
    return person


def scores(person, names=None):
    def record(row, side):
        return (names or {}).get(row[f"{side}_source"], row[f"{side}_source"]), row[f"{side}_id"]

    rows = person.export("pairs.csv")
    return {frozenset(record(x, y) for y in ("left", "right")): float(x["score"]) for x in rows}


def cluster(person):
    person.job("pair-runs/")
    person.job("cluster-runs/")


def send(person, page, **changes):
    url = f"/projects/{person.project.pk}/settings/pairing/"
    return person.page("settings/pairing/", form_in(page, url, {}) | changes)


def field(source, missing):
    return json.dumps([source, missing])


def test_a_copy_scores_as_its_original_did_and_learns_on_from_there(
    manager, customer_files, with_labels
):
    files = [SimpleUploadedFile(f"{NEW_NAMES[x.stem]}.csv", x.read_bytes()) for x in customer_files]
    manager.page("copy/", {"name": "Again", "uploads": files, "with_model": "on"})
    run_jobs()
    copy = Person(manager.user, Project.objects.get(name="Again"))
    asked = copy.call("get", "waiting-settings/").json()["questions"]
    assert {each["missing"]: each["guess"] for each in asked} == NEW_NAMES
    assert "settings are in use" in send(copy, copy.page("settings/pairing/")).text
    assert not copy.export("labels.csv")

    cluster(copy)
    original, carried = scores(manager, NEW_NAMES), scores(copy)
    shared = original.keys() & carried.keys()
    assert len(shared) > 0.95 * len(original)

    def gap(found):
        return max(abs(found[pair] - original[pair]) for pair in shared)

    assert gap(carried) < 0.01
    surest = max(shared, key=carried.get)
    copy.answer(sorted(surest), "match")
    copy.job("cluster-runs/")
    with_one_more = gap(scores(copy))

    assert copy.call("delete", "carried-model/").status_code == 204
    assert "put aside" in copy.results("exports/")[0]["why_stale"]
    cluster(copy)
    assert 0 < with_one_more < gap(scores(copy)) / 4


def test_resolve_applies_a_downloaded_model(
    manager, customer_files, with_labels, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name in ("model.json", "labels.csv"):
        (tmp_path / name).write_text(manager.download(name))
    options = ["--out=out", "--id-column=id", "--model=model.json", "--labels=labels.csv"]
    monkeypatch.setattr(sys, "argv", ["samewise", "resolve", *options, *map(str, customer_files)])
    main()
    written = csv.DictReader((tmp_path / "out/clusters.csv").read_text().splitlines())
    assert [(named(x), x["confidence"]) for x in written] == [
        (named(x), x["confidence"]) for x in manager.export("clusters.csv")
    ]


def test_a_model_of_three_sources_scores_one_of_them_alone(manager, customer_files, with_labels):
    made = manager.call("post", "copies/", {"name": "One"}).json()
    copy = Person(manager.user, Project.objects.get(pk=made["id"]))
    copy.upload("crm", customer_files[0].read_bytes(), id_column="id")
    assert "not in use yet" in copy.page("columns/").text
    assert copy.call("post", "waiting-settings/", {}).status_code == 204
    cluster(copy)
    original, alone = scores(manager), scores(copy)
    merged = [pair for pair, score in alone.items() if score > 0.9]
    assert merged
    assert [alone[x] for x in merged] == pytest.approx([original[x] for x in merged], abs=0.05)


def test_a_model_that_cannot_score_the_new_files_stays_behind_once_that_is_agreed(
    manager, customer_files, with_clusters
):
    made = manager.call("post", "copies/", {"name": "Less"}).json()
    copy = Person(manager.user, Project.objects.get(pk=made["id"]))
    for name, path in (("crm", customer_files[0]), ("leads", customer_files[1])):
        copy.upload(name, path.read_bytes(), id_column="id")
    refusal = copy.call("post", "waiting-settings/", {})
    assert refusal.status_code == 409
    assert 'left behind. It was not trained on a file like "leads"' in refusal.json()["detail"]
    assert copy.call("post", "waiting-settings/?confirm=true", {}).status_code == 204
    assert "Stop using" not in copy.page("settings/").text


def test_settings_for_other_columns_ask_which_is_which(manager, other):
    file = SimpleUploadedFile("settings.yaml", manager.download("settings.yaml").encode())
    page = other.page("settings/", {"file": file})
    assert "This project has no &quot;p&quot;. Which file replaces it?" in page.text
    assert "This file has no &quot;team&quot;. Which column replaces it?" in page.text

    answers = {field("march", x): y for x, y in (("name", "Who"), ("team", "Who"), ("master", ""))}
    page = send(other, page, **answers)
    assert "can replace only one" in page.text
    page = send(other, page, **answers | {field("march", "team"): "Side"})
    assert "&quot;&quot;Who&quot; AND master&quot; would be removed" in page.text
    send(other, page, confirm="true")

    rules = other.call("get", "rules/").json()
    assert rules["matching"]["rules"] == ['"Side"']
    assert rules["survivorship"]["preferred_sources"] == ["march"]
    other.job("cluster-runs/")
    golden = other.export("golden.csv")
    assert [*golden[0]][:5] == ["entity_id", "name", "team", "points", "extra"]
    assert [row["team"] for row in golden] == ["red", "blue"]


def test_the_api_asks_too_and_takes_no_guess_unseen(manager, other):
    def answer(**said):
        file = SimpleUploadedFile("settings.yaml", manager.download("settings.yaml").encode())
        body = {"file": file, **{name: json.dumps(each) for name, each in said.items()}}
        return other.call("post", "settings-imports/?confirm=true", body, "multipart")

    assert 'Which file replaces it? The choices are "march", none.' in answer().json()["detail"]
    assert 'march: This file has no "name"' in answer(sources={"p": "march"}).json()["detail"]
    columns = {"march": {"name": "Who", "team": "Side", "master": "extra"}}
    assert answer(sources={"p": "march"}, columns=columns).status_code == 204
    rules = other.call("get", "rules/").json()["matching"]["rules"]
    assert rules == ['"Side"', '"Who" AND "extra"']
