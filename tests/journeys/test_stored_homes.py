"""What earlier releases stored opens whole. A failure here needs a migration, not a new fixture."""

import json
import zipfile

import pytest
import yaml

from tests.journeys.server import Server
from tests.stored.make import ERASED, FOLDER, PROJECT, table, upsert

pytestmark = pytest.mark.slow


@pytest.fixture(
    scope="module", params=sorted(FOLDER.glob("*/home.zip")), ids=lambda x: x.parent.name
)
def backup(request):
    return request.param


@pytest.fixture(scope="module")
def seen(backup):
    """What its own release answered."""
    with zipfile.ZipFile(backup) as archive:
        return json.loads(archive.read("seen.json"))


@pytest.fixture(scope="module")
def server(backup, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("stored")) as server:
        server.run("restore", backup, check=True)
        yield server.start()
        assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def api(server):
    return server.api()


def as_known_to(then, now):
    """Without the keys and columns that later releases have added."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_known_to(then[key], now[key]) for key in now if key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [*map(as_known_to, then, now)]
    # The lineage of 0.1.0 named the tie-break even where a rule had put records out.
    return then if then == "most complete record" and now.startswith("base rule") else now


def check_table(api, name, then):
    now = table(api, name)
    if name in ("golden", "lineage"):  # Their order has changed, and no manual promised one.
        then, now = (
            sorted(rows, key=lambda row: (row["entity_id"], row.get("attribute", "")))
            for rows in (then, now)
        )
    assert as_known_to(then, now) == then != [], name


def entities(rows):
    return {(row["source"], row["id"]): row["entity_id"] for row in rows}


def test_there_is_a_stored_home():
    assert [*FOLDER.glob("*/home.zip")]


def test_a_stored_home_is_upgraded_once(server):
    assert "could not be refitted" not in server.log
    assert not [*server.home.rglob("baseline.json")]
    assert "Upgrading" not in server.run("token", "admin", check=True).stderr


def test_a_stored_project_keeps_the_survivorship_rules_that_a_person_set(api, seen):
    rules = seen["routes"]["rules/"]["survivorship"]
    assert rules["base_rules"]
    assert api.call("GET", f"{PROJECT}rules/").json()["survivorship"] == rules
    check_table(api, "golden", seen["tables"]["golden"])
    by_default = api.call("POST", f"{PROJECT}golden-preview/", json={}).json()
    assert by_default != api.call("POST", f"{PROJECT}golden-preview/", json=rules).json()


def test_a_stored_home_shows_all_that_it_did_and_the_work_goes_on(api, seen):
    for name, then in seen["tables"].items():
        check_table(api, name, then)
    rows = table(api, "clusters")
    report = api.call("GET", f"{PROJECT}exports/report.html").text
    assert f"<dt>Records read</dt><dd>{len(rows):,}</dd>" in report
    assert 0 <= min(float(each["confidence"]) for each in rows) < 1
    assert {each["entity_id"] for each in rows if each["cluster_approved"] == "true"} == {
        each["entity_id"] for each in seen["routes"]["clusters/?show=approved"]["results"]
    }
    # An upgrade may refit the model. Its threshold and its report stay.
    trained = seen["routes"]["model/"]
    trained["model"] = {"threshold": trained["model"]["threshold"]}
    for route, then in seen["routes"].items():
        assert as_known_to(then, api.call("GET", PROJECT + route).json()) == then, route
        assert then.get("count") != 0, route

    stages = api.call("GET", f"{PROJECT}stages/").json()["results"]
    stale = {each["title"]: each["why_stale"] for each in stages if each["status"] == "stale"}
    assert stale == dict.fromkeys(["Clusters", "Golden records", "Publish"], "labels have changed")

    known = seen["tables"]["sources/crm"][0]
    found = api.call("POST", f"{PROJECT}match/", json={"values": known}).json()["matches"]
    assert (
        found[0]["entity_id"] == entities(seen["tables"]["published/clusters"])["crm", known["id"]]
    )
    assert api.call("POST", f"{PROJECT}questions/next/").status_code == 200

    refreshed = upsert(
        api, ERASED, {"id": "C88888", "first_name": "Quill", "last_name": "Newcomer"}
    )
    assert (refreshed["added"], refreshed["kept_out"]) == (1, 1)
    assert refreshed["ids_changed"] == 0
    api.job(f"{PROJECT}cluster-runs/")
    # A new project would give the shop's `mobile` an attribute of its own.
    mapping = api.call("GET", f"{PROJECT}schema/").json()
    assert [mapping[x] for x in ("attributes", "sources")] == [
        seen["routes"]["schema/"][x] for x in ("attributes", "sources")
    ]
    before, after = entities(seen["tables"]["clusters"]), entities(table(api, "clusters"))
    assert after.pop(("crm", "C88888")) > max(before.values())
    assert after.keys() == before.keys()
    assert sum(after[each] == before[each] for each in before) > 0.9 * len(before)
    for label in seen["tables"]["labels"]:
        left, right = (after[label[f"{x}_source"], label[f"{x}_id"]] for x in ("left", "right"))
        assert (left == right) == (label["verdict"] == "match"), label

    (approved,) = seen["routes"]["clusters/?show=approved"]["results"]
    assert {after[x] for x in before if before[x] == approved["entity_id"]} == {
        approved["entity_id"]
    }
    assert api.job(f"{PROJECT}publications/")["publication"] == 2
    golden = {row["entity_id"]: row for row in table(api, "published/golden")}
    assert golden[approved["entity_id"]]["city"] == "Overridden"


def test_a_stored_settings_file_imports_and_resolves(server, api, backup, tmp_path):
    settings, files = backup.with_name("settings.yaml"), sorted(backup.parent.glob("*.csv"))
    project = api.project_with_pairs(files)
    api.call("POST", f"{project}settings-imports/", files={"file": settings.read_bytes()})
    then = yaml.safe_load(settings.read_text())
    now = yaml.safe_load(api.call("GET", f"{project}exports/settings.yaml").text)
    assert as_known_to(then, now) == then

    server.run(
        "resolve", *files, "--config", settings, "--merge-list", "--out", tmp_path, check=True
    )
    header, *rows = (tmp_path / "clusters.csv").read_text().splitlines()
    assert "group_id" in header
    assert len(rows) == sum(len(each.read_text().splitlines()) - 1 for each in files)
    assert "Reachable" in (tmp_path / "merge-list.csv").read_text()
