"""Times the web app on generated customers: jobs, pages, matching on arrival and a refresh."""

import argparse
import csv
import io
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median

import psutil
import requests
from generated import customer_files

from tests.journeys.server import Api, Server

_JOBS = ("blocking-model/suggest/", "estimates/", "pair-runs/", "cluster-runs/", "publications/")
_JOBS_ON_SPARK = ("blocking-model/suggest/", "pair-runs/", "cluster-runs/")
_POLL_SECONDS = 0.25
_PAIR = "left_source=crm&left_id=C10001&right_source=crm&right_id=C10002"
_PAGES = [
    *("overview/", "dashboard/", "sources/", "attributes/", "cleaning/", "cleaning/bad-values/"),
    *("blocking/", "label/", f"label/opinion/?{_PAIR}", "verify/", "verify/pairs/"),
    *("verify/pairs/?q=thomas", "verify/pairs/?source=shop&category=3", "clusters/"),
    *("clusters/?q=thomas", "clusters/E0000005/", f"clustering/why/?{_PAIR}", "clustering/model/"),
    *("golden/", "merge-list/", "publish/", "downloads/"),
]


def timed(name: str, work: Callable[[], object], times: int = 1) -> None:
    seconds = []
    for _ in range(times):
        start = time.monotonic()
        work()
        seconds.append(time.monotonic() - start)
    first = f" (the first {seconds[0]:.2f} s)" if times > 1 else ""
    if times >= 100:
        first += f", 95% within {sorted(seconds)[int(0.95 * times)]:.3f} s"
    print(f"| `{name}` | {median(seconds):.2f} s{first} |", flush=True)


def heavy_job(server: Server, api: Api, project: str, route: str) -> None:
    """Times a job, with the peak of our largest process, which is not Postgres or Spark."""
    parent, peak = psutil.Process(server.process.pid), 0
    with ThreadPoolExecutor() as pool:
        start, job = time.monotonic(), pool.submit(api.job, project + route)
        while wait([job], _POLL_SECONDS).not_done:
            with suppress(psutil.Error):
                others = [x for x in parent.children(True) if x.name() in ("java", "postgres")]
                others += [child for each in others for child in each.children(True)]
                ours = {parent, *parent.children(True)} - {*others}
                peak = max(peak, *(each.memory_info().rss for each in ours))
        job.result()
    print(f"| `{route}` | {time.monotonic() - start:.2f} s, {peak / 1e9:.2f} GB |", flush=True)


def signed_in(server: Server) -> requests.Session:
    session, url = requests.Session(), f"{server.url}/sign-in/"
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', session.get(url).text)[1]
    session.post(
        url, {"username": "admin", "password": server.password, "csrfmiddlewaretoken": token}
    )
    return session


def upsert(path: Path, count: int) -> tuple[str, list[dict[str, str]]]:
    """Makes an upsert: half new records of known people, and half that have lost their phone."""
    with path.open(newline="") as file:
        rows = Random(0).sample([*csv.DictReader(file)], count)
    rows[::2] = ({**row, "id": f"N{row['id']}"} for row in rows[::2])
    rows[1::2] = ({**row, "phone": ""} for row in rows[1::2])
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0].keys())
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue(), rows


def full_run(api: Api, project: str) -> None:
    """Runs from the rows in Postgres, as a new bad value makes every stage start again."""
    schema = api.call("GET", f"{project}schema/").json()
    rule = {"attribute": None, "value": "nothing has this value"}
    api.call("PUT", f"{project}schema/", json={**schema, "value_rules": [rule]})
    for route in ("pair-runs/", "cluster-runs/"):
        api.job(project + route)


def measure(server: Server, api: Api, records: int, spark_master: str) -> None:
    project = f"projects/{api.call('POST', 'projects/', json={'name': 'Bench'}).json()['id']}/"
    files = customer_files(records)
    for path in files:
        form, file = {"name": path.stem, "id_column": "id"}, {"file": path.read_bytes()}
        timed(path.name, lambda x=form, y=file: api.job(f"{project}sources/", data=x, files=y))
    if spark_master:
        api.call("PUT", f"{project}engine/", json={"spark_master": spark_master})
        for route in _JOBS_ON_SPARK:
            heavy_job(server, api, project, route)
        return
    for route in _JOBS:
        heavy_job(server, api, project, route)
    expected = api.call("GET", f"{project}estimates/").json()["results"][0]
    print(*(f"{x}: {expected[x]}" for x in ("pairs", "expected_seconds", "expected_bytes")))
    browser = signed_in(server)
    for page in _PAGES:
        url = f"{server.url}/{project}{page}"
        timed(page[:40], lambda url=url: browser.get(url).raise_for_status(), 3)
    text, rows = upsert(files[0], records // 100)
    timed("match/", lambda: api.call("POST", f"{project}match/", json={"values": rows.pop()}), 100)
    timed("A full run", lambda: full_run(api, project))
    form = {"source": files[0].stem, "mode": "upsert"}
    timed("refreshes/", lambda: api.job(f"{project}refreshes/", data=form, files={"file": text}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--spark-master", default="", help="run only the jobs that Spark takes")
    options = parser.parse_args()
    allowed = {"SAMEWISE_SPARK_MASTERS": options.spark_master}
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), **allowed) as server:
        measure(server.start(), server.api(), options.records, options.spark_master)
