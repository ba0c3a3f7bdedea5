"""Times the way from an upload to the first question, on a server that has just started."""

import argparse
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from tests.journeys.server import Server


def cpu_seconds(server: Server) -> float:
    """Adds up the time of the server and of all that it started."""
    parent, total = psutil.Process(server.process.pid), 0.0
    for each in (parent, *parent.children(True)):
        with suppress(psutil.NoSuchProcess):  # Postgres has a process for each connection
            total += sum(each.cpu_times()[:4])
    return total


def measure(server: Server, file: Path) -> None:
    api = server.api()
    project = f"projects/{api.call('POST', 'projects/', json={'name': 'Bench'}).json()['id']}/"
    form, content = {"name": file.stem, "id_column": "id"}, {"file": file.read_bytes()}
    steps = {
        "Upload": lambda: api.job(f"{project}sources/", data=form, files=content),
        "Suggest blocking": lambda: api.job(f"{project}blocking-model/suggest/"),
        "Generate pairs": lambda: api.job(f"{project}pair-runs/"),
        "Ask": lambda: api.call("POST", f"{project}questions/next/").json(),
    }
    print("| Step | s | CPU s |\n|---|--:|--:|")
    clocks = [(time.monotonic(), cpu_seconds(server))]
    for step in steps.values():
        step()
        clocks.append((time.monotonic(), cpu_seconds(server)))
    spans = np.diff(clocks, axis=0)
    for name, (seconds, spent) in zip([*steps, "In all"], [*spans, spans.sum(axis=0)], strict=True):
        print(f"| {name} | {seconds:.2f} | {spent:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a CSV file with an id column")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        measure(server.start(), options.file)
