"""Times the way from an answer to the next question, on a real server.

The curators start at once, and each answers once a second. So their requests always come together.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import requests

from mastering.engine.evaluation.customers import Customers, generate_customers
from tests.journeys.server import Api, Server

_Pair = tuple[tuple[str, str], ...]


def curate(
    api: Api, project: str, customers: Customers, start: float, seconds: int
) -> list[tuple[_Pair, float]]:
    trips, url = [], f"{api.url}/api/v1/{project}"
    with requests.Session() as session:
        session.headers["Authorization"] = f"Token {api.token}"
        session.trust_env = False  # or each request would search the environment for a proxy
        time.sleep(max(0, start - time.monotonic()))
        question = session.post(f"{url}questions/next/").json()
        for turn in range(1, seconds + 1):
            pair = tuple((question[x]["source"], question[x]["id"]) for x in ("left", "right"))
            is_match = len({customers.person_of[record] for record in pair}) == 1
            answer = {**question, "verdict": "match" if is_match else "distinct"}
            time.sleep(max(0, start + turn - time.monotonic()))
            began = time.monotonic()
            session.post(f"{url}labels/", json=answer).raise_for_status()
            question = session.post(f"{url}questions/next/").json()
            trips.append((pair, time.monotonic() - began))
    return trips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--curators", type=int, default=10)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--apart", action="store_true", help="spread the starts over a second")
    options = parser.parse_args()
    customers = generate_customers(options.records // 2, seed=0)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        manager, team = server.start().api(), []
        project = manager.project_with_pairs(customers.write(Path(folder)))
        for name in (f"curator{number}" for number in range(options.curators)):
            server.run("adduser", name, "--no-input", check=True)
            manager.call("POST", f"{project}members/", json={"username": name, "role": "curator"})
            team.append(server.api(name))
        for jobs in (0, 3 * options.seconds):
            started = [manager.call("POST", f"{project}cluster-runs/").json() for _ in range(jobs)]
            delays = np.random.default_rng(0).random(len(team)) * options.apart
            starts = time.monotonic() + 0.1 + delays
            with ThreadPoolExecutor(len(team)) as pool:
                work = [
                    pool.submit(curate, api, project, customers, start, options.seconds)
                    for api, start in zip(team, starts, strict=True)
                ]
            pairs, times = zip(*(trip for each in work for trip in each.result()), strict=True)
            states = [manager.call("GET", f"jobs/{x['id']}/").json()["state"] for x in started]
            middle, high, worst = 1_000 * np.quantile(times, [0.5, 0.95, 1])
            print(
                f"Jobs still running at the end: {'queued' in states or 'running' in states}. "
                f"{len(pairs)} questions, {len(set(pairs))} different. Round trip: median "
                f"{middle:.0f} ms, 95% within {high:.0f} ms, longest {worst:.0f} ms."
            )


if __name__ == "__main__":
    main()
