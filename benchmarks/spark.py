"""Measures what `samewise resolve --engine spark` costs a record, from Spark's own event log.

It needs the spark extra and Java. The costs a record are the slope between the last two sizes, so
they leave out what Spark takes to start. With --splink-python, Splink runs on the same master too.
That Python needs splink, pyarrow and the same version of pyspark.
"""

import argparse
import json
import os
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from generated import TRUTH, customer_files
from speed import SAMEWISE, accuracy_of

_POLL_SECONDS = 0.25
_TOTALS = ("Task s", "Shuffled MB", "Peak disk MB")


def measure(files: list[Path], master: str, scratch: Path) -> dict[str, float]:
    command = [*SAMEWISE, *files, "--no-golden", "--out"]
    subprocess.run([*command, scratch / "embedded"], check=True, capture_output=True)
    events, out = scratch / "events", scratch / "spark"
    events.mkdir()
    logging = {"enabled": "true", "compress": "false", "rolling.enabled": "false", "dir": events}
    submit = " ".join(f"--conf spark.eventLog.{key}={value}" for key, value in logging.items())
    environment = os.environ | {"PYSPARK_SUBMIT_ARGS": f"{submit} pyspark-shell"}
    command += [out, "--engine", "spark", "--spark-master", master]

    start, peaks = time.perf_counter(), Counter[str]()
    with psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL) as driver:
        while driver.poll() is None:
            with suppress(psutil.Error, OSError):
                peaks |= Counter(_in_use(driver, out))
            time.sleep(_POLL_SECONDS)
    figures = {"s": time.perf_counter() - start, "Jobs": 0, "Task s": 0.0, "Shuffled MB": 0.0}
    clusters = {(each / "clusters.csv").read_bytes() for each in (out, scratch / "embedded")}
    if len(clusters) > 1:
        raise SystemExit("Spark's clusters are not the embedded engine's.")
    for line in next(events.glob("[!.]*")).open():
        event = json.loads(line)
        figures["Jobs"] += event["Event"] == "SparkListenerJobStart"
        if task := event.get("Task Metrics"):
            figures["Task s"] += task["Executor Run Time"] / 1e3
            figures["Shuffled MB"] += task["Shuffle Write Metrics"]["Shuffle Bytes Written"] / 1e6
    return figures | {f"Peak {name} MB": peak / 1e6 for name, peak in sorted(peaks.items())}


def _in_use(driver: psutil.Process, folder: Path) -> dict[str, int]:
    """Gives what is in use. Of Java and of Python's workers, it takes the largest process."""
    others = [(x.name() == "java", x.memory_info().rss) for x in driver.children(recursive=True)]
    return {
        "driver": driver.memory_info().rss,
        "Java": max((size for is_java, size in others if is_java), default=0),
        "worker": max((size for is_java, size in others if not is_java), default=0),
        "disk": sum(each.stat().st_size for each in folder.rglob("*")),
    }


def _splink_seconds(python: Path, files: list[Path], master: str, out: Path) -> float:
    script, start = Path(__file__).with_name("spark_splink.py"), time.perf_counter()
    command = [python, script, *files, "--master", master, "--out", out]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def compare_at(files: list[Path], master: str, splink_python: Path | None) -> dict[str, float]:
    with TemporaryDirectory() as name:
        scratch, truth = Path(name), files[0].with_name(TRUTH)
        figures = measure(files, master, scratch)
        figures["F1"] = accuracy_of(scratch / "spark/clusters.csv", truth).f1
        if splink_python:
            figures["Splink s"] = _splink_seconds(splink_python, files, master, scratch / "splink")
            figures["Splink F1"] = accuracy_of(scratch / "splink/clusters.csv", truth).f1
            figures["Ratio"] = figures["s"] / figures["Splink s"]
    return figures


def main(sizes: list[int], master: str, world: int | None, splink_python: Path | None) -> None:
    found = []
    for size in sizes:
        found.append(compare_at(customer_files(size, world), master, splink_python))
        print(
            f"{size:,}:",
            "; ".join(f"{x} {value:,.{3 * (value < 2)}f}" for x, value in found[-1].items()),
            flush=True,
        )
    if len(sizes) > 1:
        more = (sizes[-1] - sizes[-2]) / 1e6
        slopes = (f"{x} {(found[-1][x] - found[-2][x]) / more:,.0f}" for x in _TOTALS)
        print("For each million records:", "; ".join(slopes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--master", default="local[2]")
    parser.add_argument("--world", type=int, metavar="SEED", help="default: the usual world")
    parser.add_argument("--splink-python", type=Path, help="a Python that has Splink and Spark")
    main(**vars(parser.parse_args()))
