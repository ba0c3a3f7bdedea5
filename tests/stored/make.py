"""Stores a small installation of this release, for every later release to open.

Run `python -m tests.stored.make` before a release. It replaces the folder of the current version.
"""

import csv
import io
import json
import shutil
import zipfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mastering.engine.evaluation.customers import Customers, generate_customers
from tests.journeys.server import Api, Server, sql

FOLDER = Path(__file__).parent
PROJECT = "projects/1/"
ERASED = {"id": "C99999", "first_name": "Gone", "last_name": "Forgood"}
_TABLES = (
    *("sources/crm", "sources/shop", "sources/support", "prepared", "pairs", "labels"),
    *("clusters", "golden", "lineage", "merge-list", "relationships", "graded-pairs"),
    *(f"published/{name}" for name in ("clusters", "golden", "lineage", "changes", "merge-list")),
)
_ROUTES = (
    *("members/", "team/", "schema/", "blocking-model/", "rules/", "estimates/", "model/"),
    *("answers/unverified/", "clusters/?show=approved", "edits/", "overrides/", "audits/"),
    *(
        "cluster-runs/",
        "publications/",
        "refreshes/",
        "entities/E0000001/",
        "exports/decisions.json",
    ),
)
_RULES = {
    "survivorship": {"base_rules": [{"test": "source priority", "sources": ["shop", "crm"]}]},
    "merge_list": {"criteria": [{"test": "not null", "attribute": "email", "name": "Reachable"}]},
}


def table(api: Api, name: str) -> list[dict[str, str]]:
    text = api.call("GET", f"{PROJECT}exports/{name}.csv").text
    return [*csv.DictReader(io.StringIO(text, newline=""))]


def upsert(api: Api, *rows: dict[str, str]) -> Any:
    """Refreshes the source crm with some rows, under its own columns of the export."""
    names = [*table(api, "sources/crm")[0]]
    header = names[: names.index("entity_id")]
    writer = csv.DictWriter(text := io.StringIO(), header, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    form, file = {"source": "crm", "mode": "upsert"}, {"file": ("new.csv", text.getvalue())}
    return api.job(f"{PROJECT}refreshes/", data=form, files=file)


def _label(server: Server, manager: Api, customers: Customers) -> None:
    """Simulated answers, of which the last three wait for a verifier."""
    server.run("adduser", "curator", "--no-input", check=True)
    manager.call("POST", f"{PROJECT}members/", json={"username": "curator", "role": "curator"})
    manager.call("PUT", f"{PROJECT}team/", json={"guidelines": "Relatives are distinct."})
    curator = server.api("curator")
    for number in range(15):
        pair = curator.call("POST", f"{PROJECT}questions/next/").json()
        left, right = (
            customers.person_of[x["source"], x["id"]] for x in (pair["left"], pair["right"])
        )
        answer = {**pair, "verdict": "match" if left == right else "distinct"}
        curator.call("POST", f"{PROJECT}labels/", json=answer)
        if number < 12:
            manager.call("POST", f"{PROJECT}labels/", json={**answer, "verified": True})


def _decide(api: Api) -> None:
    records = defaultdict(list)
    for row in table(api, "clusters"):
        records[row["entity_id"]].append({"source": row["source"], "id": row["id"]})
    approved, split, related, *_ = (x for x in records if len(records[x]) > 1)
    api.call("POST", f"{PROJECT}clusters/{approved}/approval/")
    override = {"attribute": "city", "value": "Overridden"}
    api.call("POST", f"{PROJECT}entities/{approved}/overrides/", json=override)
    leaving = {"records": records[split][:1], "replace": True}
    api.call("POST", f"{PROJECT}clusters/{split}/split/", json=leaving)
    names = ",".join(name for each in records[related][:2] for name in each.values())
    file = ("related.csv", f"left_source,left_id,right_source,right_id\n{names}\n")
    api.call("POST", f"{PROJECT}relationships/", files={"file": file})
    api.call("POST", f"{PROJECT}audits/", json={"size": 50})


def _build(server: Server, out: Path) -> Api:
    api, customers = server.api(), generate_customers(40, seed=0)
    assert api.project_with_pairs(customers.write(out)) == PROJECT
    _label(server, api, customers)
    api.call("PUT", f"{PROJECT}rules/", json=_RULES)
    api.call("PUT", f"{PROJECT}graded-rules/", json={"name": "consumer", "use": "groups"})
    api.job(f"{PROJECT}cluster-runs/")
    upsert(api, ERASED)
    api.job(f"{PROJECT}erasures/", json={"source": "crm", "id": ERASED["id"]})
    api.job(f"{PROJECT}publications/")
    # So that the current run has a refresh and edits that the published one lacks.
    upsert(api, table(api, "sources/crm")[-1] | {"phone": "555 010 0199"})
    api.job(f"{PROJECT}estimates/")
    _decide(api)
    return api


def main() -> None:
    out = FOLDER / version("samewise")
    shutil.rmtree(out, ignore_errors=True)
    # A key from the environment is left out of a backup.
    with TemporaryDirectory() as folder, Server(Path(folder), SAMEWISE_SECRET_KEY="none") as server:
        api = _build(server.start(), out)
        seen = {
            "tables": {name: table(api, name) for name in _TABLES},
            "routes": {route: api.call("GET", PROJECT + route).json() for route in _ROUTES},
        }
        (out / "settings.yaml").write_bytes(
            api.call("GET", f"{PROJECT}exports/settings.yaml").content
        )
        sql(server, "DELETE FROM projects_apitoken; UPDATE auth_user SET password = '!'")
        server.run("backup", out / "home.zip", check=True)
        with zipfile.ZipFile(out / "home.zip", "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("seen.json", json.dumps(seen))  # restore passes over it
            stored = b"".join(map(archive.read, archive.namelist()))
        for private in (folder, str(FOLDER.parents[1]), server.url, "pbkdf2", "secret-key"):
            assert private.encode() not in stored + str(archive.namelist()).encode(), private
    (out / "home.zip").chmod(0o644)
    print(f"Wrote {out}.")


if __name__ == "__main__":
    main()
