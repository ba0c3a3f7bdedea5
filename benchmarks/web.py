"""Takes generated customers through the web app, and times it beside `resolve` on the same files.

Each row gives elapsed seconds, the CPU seconds of all the server's processes with Postgres and
Spark, and the peak memory of the largest worker and of the web server.
"""

import argparse
import csv
import io
import json
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

import pyarrow.compute as pc
import pyarrow.parquet as pq
import requests
import speed
from generated import TRUTH, customer_files
from web_meter import HEADINGS, Cost, Meter

from tests.journeys.server import Api, Server, wait_for

_PARTS = ("resolve", "pages", "downloads", "match", "refresh")
_LONGEST_SECONDS = 6 * 3600
_PAIR = "left_source=crm&left_id=C10001&right_source=crm&right_id=C10002"
_PAGES = [
    *("overview/", "dashboard/", "sources/", "attributes/", "cleaning/", "cleaning/bad-values/"),
    *("blocking/", "label/", f"label/opinion/?{_PAIR}", "verify/", "verify/pairs/"),
    *("verify/pairs/?q=thomas", "verify/pairs/?source=shop&category=3", "clusters/"),
    *("clusters/?q=thomas", "clusters/E0000005/", f"clustering/why/?{_PAIR}", "clustering/model/"),
    *("golden/", "merge-list/", "publish/", "downloads/"),
]
_DOWNLOADS = ("clusters.csv", "golden.csv", "merge-list.csv", "report.html")


class Bench:
    def __init__(self, server: Server, files: list[Path]) -> None:
        self.server, self.files, self.meter = server, files, Meter(server.process.pid)
        self.api: Api = server.api()
        made = self.api.call("POST", "projects/", json={"name": "Bench"}).json()
        self.project = f"projects/{made['id']}/"

    def call(self, method: str, route: str, **options: object) -> requests.Response:
        response: requests.Response = self.api.call(method, self.project + route, **options)
        return response

    def job(self, route: str, name: str = "", **options: object) -> Cost:
        """Runs a job to its end, and prints its row."""

        def work() -> None:
            address = f"jobs/{self.call('POST', route, **options).json()['id']}/"

            def has_ended() -> bool:
                job = self.api.call("GET", address).json()
                self.meter.stage = job["stage"]
                assert job["state"] not in ("failed", "cancelled"), job
                return bool(job["state"] == "succeeded")

            wait_for(has_ended, _LONGEST_SECONDS)

        return self.meter.row(name or route, work)

    def to_published(self, labels: int) -> Iterator[Cost]:
        """Gives the cost of each job. The answers take a person's time, and are left out."""
        for path in self.files:
            form = {"name": path.stem, "id_column": "id"}
            yield self.job("sources/", path.name, data=form, files={"file": path.read_bytes()})
        yield from map(self.job, ("blocking-model/suggest/", "estimates/", "pair-runs/"))
        if labels:
            self.meter.row(f"{labels} simulated answers", partial(self._label, labels))
        yield from map(self.job, ("cluster-runs/", "publications/"))

    def _label(self, count: int) -> None:
        truth = pq.read_table(self.files[0].with_name(TRUTH))

        def person(source: str, id: str, **_: object) -> object:
            return truth.filter((pc.field("id") == id) & (pc.field("source") == source))["entity"]

        for _ in range(count):
            asked = wait_for(lambda: self.call("POST", "questions/next/").content, _LONGEST_SECONDS)
            question = json.loads(asked)
            is_match = person(**question["left"]) == person(**question["right"])
            self.call(
                "POST", "labels/", json={**question, "verdict": "match" if is_match else "distinct"}
            )

    def repeated(self, name: str, work: Callable[[], object], times: int) -> None:
        """Prints the row of some requests, with the time of each after it."""
        seconds = []

        def each_in_turn() -> None:
            for _ in range(times):
                start = time.monotonic()
                work()
                seconds.append(time.monotonic() - start)
            most = sorted(seconds)[int(0.95 * times)]
            self.meter.note = (
                f"First {seconds[0]:.2f} s, median {median(seconds):.3f}, 95% {most:.3f}"
            )

        self.meter.row(f"{times} of {name}", each_in_turn)

    def pages(self) -> None:
        session, url = requests.Session(), f"{self.server.url}/sign-in/"
        token = re.findall(r'csrfmiddlewaretoken" value="(\w+)', session.get(url).text)[0]
        account = {"username": "admin", "password": self.server.password}
        session.post(url, {**account, "csrfmiddlewaretoken": token})
        for page in _PAGES:
            url = f"{self.server.url}/{self.project}{page}"
            self.repeated(page[:40], lambda url=url: session.get(url).raise_for_status(), 3)

    def downloads(self) -> None:
        def fetch(name: str) -> None:
            for _ in self.call("GET", f"exports/{name}", stream=True).iter_content(2**20):
                pass

        for name in _DOWNLOADS:
            self.meter.row(name, partial(fetch, name))

    def refresh(self, text: str) -> None:
        """Compares a refresh with a run from the rows in Postgres.

        A new bad value makes every stage start again.
        """
        schema = self.call("GET", "schema/").json()
        rule = {"attribute": None, "value": "nothing has this value"}
        self.call("PUT", "schema/", json={**schema, "value_rules": [rule]})
        full = [self.job(x, f"A full run: {x}") for x in ("pair-runs/", "cluster-runs/")]
        form = {"source": self.files[0].stem, "mode": "upsert"}
        refresh = self.job("refreshes/", data=form, files={"file": text})
        print_ratio("A refresh of 1%, to a full run", refresh, Cost.total(full))


def upsert(path: Path, share: float) -> tuple[str, list[dict[str, str]]]:
    """Makes an upsert: half new records of known people, and half that have lost their phone."""
    with path.open(newline="") as file:
        random = Random(0)
        rows = [row for row in csv.DictReader(file) if random.random() < share]
    rows[::2] = ({**row, "id": f"N{row['id']}"} for row in rows[::2])
    rows[1::2] = ({**row, "phone": ""} for row in rows[1::2])
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0].keys())
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue(), rows


def print_ratio(name: str, ours: Cost, theirs: Cost) -> None:
    elapsed, cpu = ours.seconds / theirs.seconds, ours.cpu_seconds / theirs.cpu_seconds
    print(f"| **{name}** | {elapsed:.2f} times | {cpu:.2f} times | | | |", flush=True)


def resolve(files: list[Path], out: Path, memory_gb: int | None) -> Cost:
    limit = ["--memory-limit", f"{memory_gb}GB"] if memory_gb else []
    run = speed.measure([*speed.SAMEWISE, *files, "--out", out, *limit], _LONGEST_SECONDS)
    assert run
    cost = Cost(run.seconds, run.cpu_seconds, run.peak_bytes, 0)
    print(cost.row("samewise resolve"), flush=True)
    return cost


def measure(bench: Bench, options: argparse.Namespace) -> None:
    print(HEADINGS)
    if options.spark_master:
        bench.call("PUT", "engine/", json={"spark_master": options.spark_master})
    total = Cost.total([*bench.to_published(options.labels)])
    print(total.row("Upload to published"), flush=True)
    if "resolve" in options.also:
        alone = resolve(bench.files, bench.server.folder / "results", options.memory_gb)
        print_ratio("Upload to published, to resolve", total, alone)
    if "pages" in options.also:
        bench.pages()
    if "downloads" in options.also:
        bench.downloads()
    sizes = [
        len(pq.read_table(x.with_name(TRUTH), filters=pc.field("source") == x.stem))
        for x in bench.files
    ]
    text, rows = upsert(bench.files[0], sum(sizes) / 100 / sizes[0])
    if "match" in options.also:
        bench.repeated(
            "match/", lambda: bench.call("POST", "match/", json={"values": rows.pop()}), 100
        )
    if "refresh" in options.also:
        bench.refresh(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--world", type=int, default=1, help="the seed of the generator's world")
    parser.add_argument("--memory-gb", type=int, help="the limit of each job, and of resolve")
    parser.add_argument("--labels", type=int, default=0, help="which resolve is not given")
    parser.add_argument("--spark-master", default="")
    parser.add_argument("--also", nargs="*", choices=_PARTS, default=_PARTS)
    options = parser.parse_args()
    files = customer_files(options.records, options.world)
    settings = {"SAMEWISE_SPARK_MASTERS": options.spark_master}
    settings |= {"SAMEWISE_JOB_MEMORY_GB": str(options.memory_gb)} if options.memory_gb else {}
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), **settings) as server:
        measure(Bench(server.start(), files), options)


if __name__ == "__main__":
    main()
