"""Times the way from an upload to the first question, on a server that has just started."""

import argparse
import tempfile
import time
from pathlib import Path

import psutil

from tests.journeys.server import Server


def cpu_seconds(server: Server) -> float:
    """Adds up the time of the server and of all that it started."""
    parent = psutil.Process(server.process.pid)
    return sum(sum(each.cpu_times()[:4]) for each in (parent, *parent.children(True)))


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
    for name, step in steps.items():
        start, spent = time.monotonic(), cpu_seconds(server)
        step()
        print(f"| {name} | {time.monotonic() - start:.2f} | {cpu_seconds(server) - spent:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a CSV file with an id column")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        measure(server.start(), options.file)
