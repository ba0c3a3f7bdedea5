"""Times Samewise, Splink and dedupe on generated records, from CSV files to clusters.csv.

Splink needs an environment of its own, and is left out without one:

    python -m venv /tmp/splink && /tmp/splink/bin/pip install splink pyarrow
    python benchmarks/speed.py --splink-python /tmp/splink/bin/python

Each program runs alone, in turns. The figures are those of its median run by elapsed time.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import generated
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet
from speed_shapes import IS_COPY

from benchmarks.evaluation.pairwise import Accuracy, pairwise_accuracy

_HERE = Path(__file__).parent
SAMEWISE = [sys.executable, "-c", "from mastering.site.cli import main; main()", "resolve"]
SAMEWISE += ["--id-column", "id"]
FIRST_STAGE = "Starting and reading"
_MOST_RECORDS_FOR_DEDUPE = 10_000
_POLL_SECONDS = 0.05
_HEADINGS = ("Records", "Program", "s", "CPU s", "Peak GB", "Precision", "Recall", "F1", "Load")


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """This is the peak of all its processes together."""
    load: float
    """This is the machine's load over the last minute."""
    stages: dict[str, float]
    cpu_stages: dict[str, float]


def measure(command: Sequence[str | Path], limit: float) -> Run | None:
    """Runs a command, or gives None if it takes longer than the limit.

    A line of stderr that ends in … starts a stage.
    """
    start, before, peak = time.perf_counter(), os.times(), 0
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as program:
        reader = ThreadPoolExecutor(1)
        said = reader.submit(lambda: [(*_clocks(program), line) for line in program.stderr])
        while program.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [program, *program.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                if time.perf_counter() - start > limit:
                    for each in family:
                        each.kill()
                    return None
            time.sleep(_POLL_SECONDS)
        end, after, lines = time.perf_counter(), os.times(), said.result()
    if program.returncode:
        raise SystemExit("".join(line for *_, line in lines))
    cpu_seconds, starts = sum(after[2:4]) - sum(before[2:4]), {FIRST_STAGE: [start, 0]}
    starts |= {line[:-2]: clocks for *clocks, line in lines if line.endswith("…\n")}
    spans = np.diff([*starts.values(), [end, cpu_seconds]], axis=0).T.tolist()
    stages = (dict(zip(starts, each, strict=True)) for each in spans)
    return Run(end - start, cpu_seconds, peak, os.getloadavg()[0], *stages)


def _clocks(program: psutil.Process) -> tuple[float, float]:
    """Gives the time, and the program's CPU seconds so far."""
    with suppress(psutil.NoSuchProcess):
        return time.perf_counter(), sum(program.cpu_times()[:2])
    return time.perf_counter(), np.nan


def accuracy_of(clusters: Path, truth: Path, among: pc.Expression = ~IS_COPY) -> Accuracy:
    """Leaves out a crowd's copies unless asked, since their pairs would hide all the others."""
    as_text = csv.ConvertOptions(column_types={"id": pa.string(), "entity_id": pa.string()})
    true = parquet.read_table(truth)
    both = csv.read_csv(clusters, convert_options=as_text).join(
        true, ["source", "id"], join_type="inner"
    )
    if len(both) != len(true):
        raise SystemExit(f"{clusters} has {len(both):,} records of {len(true):,}.")
    both = both.filter(among)
    return pairwise_accuracy(both["entity_id"].to_pylist(), both["entity"].to_pylist())


def programs_for(size: int, options: argparse.Namespace) -> dict[str, list[str | Path]]:
    """Gives each program's command.

    Each command takes the files, and --out with a folder. The peers know only customers.
    """
    programs: dict[str, list[str | Path]] = {"Samewise": [*SAMEWISE, "--no-golden"]}
    if options.golden:
        programs["Samewise, golden records"] = [*SAMEWISE]
    if options.memory_limit:
        limited = [*SAMEWISE, "--no-golden", "--memory-limit", options.memory_limit]
        programs[f"Samewise within {options.memory_limit}"] = limited
    if options.kind == "customers" and options.splink_python:
        programs["Splink"] = [options.splink_python, _HERE / "speed_splink.py"]
    if options.kind == "customers" and size <= _MOST_RECORDS_FOR_DEDUPE and not options.no_dedupe:
        programs["dedupe, 100 simulated labels"] = [sys.executable, _HERE / "speed_dedupe.py"]
    return programs


def compare_at(
    size: int, world: int | None, options: argparse.Namespace, scratch: Path
) -> Iterator[tuple[str, Run, Accuracy]]:
    """Prints and yields each program's median run, unless it took too long."""
    folder = generated.folder_of(options.kind, size, world)
    programs = programs_for(size, options)
    runs: dict[str, list[Run | None]] = {name: [] for name in programs}
    for _ in range(options.runs):
        for name, command in programs.items():
            if None not in runs[name]:
                arguments = [*sorted(folder.glob("*.csv")), "--out", scratch / name]
                runs[name].append(measure([*command, *arguments], options.limit))
    for name, tried in runs.items():
        if None in tried:
            print(f"| {size:,} | {name} | over {options.limit:g} |", flush=True)
            continue
        run = sorted(filter(None, tried))[len(tried) // 2]
        files = scratch / name / "clusters.csv", folder / generated.TRUTH
        accuracy = accuracy_of(*files)
        cells = [f"{size:,}", name, f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}"]
        cells += [f"{run.peak_bytes / 1e9:.2f}", *(f"{each:.3f}" for each in accuracy)]
        stages = "; ".join(f"{stage} {seconds:.1f}" for stage, seconds in run.stages.items())
        if options.kind == "crowd":
            stages += f". Recall among the copies: {accuracy_of(*files, IS_COPY).recall:.4f}"
        print("|", " | ".join([*cells, f"{run.load:.1f}", stages]), "|", flush=True)
        yield name, run, accuracy


def print_summary(size: int, worlds: list[dict[str, tuple[Run, Accuracy]]]) -> None:
    """Prints each program's medians over the worlds, and Samewise's time over its own in each."""
    for name in (x for x in worlds[0] if all({x, "Samewise"} <= each.keys() for each in worlds)):
        runs, accuracies = zip(*(each[name] for each in worlds), strict=True)
        figures = np.median([[*x[:2], x.peak_bytes / 1e9] for x in runs], axis=0)
        ratios = [each["Samewise"][0].seconds / each[name][0].seconds for each in worlds]
        cells = [f"{size:,}", f"**{name}, median**", *(f"{each:.2f}" for each in figures)]
        cells += [*(f"{each:.3f}" for each in np.median(accuracies, axis=0)), ""]
        note = f"Highest peak {max(x.peak_bytes for x in runs) / 1e9:.2f} GB. Samewise takes "
        note += f"{np.median(ratios):.2f} of this time ({min(ratios):.2f} to {max(ratios):.2f})"
        print("|", " | ".join([*cells, note]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 20_000, 100_000, 1_000_000])
    parser.add_argument("--kind", choices=generated.KINDS, default="customers")
    parser.add_argument(
        "--world", type=int, nargs="+", default=[None], metavar="SEED", help="default: the usual"
    )
    parser.add_argument("--splink-python", type=Path, help="a Python that has Splink")
    parser.add_argument("--golden", action="store_true", help="also run with golden records")
    parser.add_argument("--memory-limit", metavar="SIZE", help="also run within this limit")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--limit", type=float, default=600, help="seconds that one run may take")
    parser.add_argument("--no-dedupe", action="store_true", help="leave out the slowest peer")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    print("|", " | ".join(_HEADINGS), "| Stages, s |\n|--:|---|" + "--:|" * 7 + "---|")
    for size in options.sizes:
        worlds = []
        for world in options.world:
            with TemporaryDirectory() as scratch:
                found = compare_at(size, world, options, Path(scratch))
                worlds.append({name: (run, accuracy) for name, run, accuracy in found})
        if len(worlds) > 1:
            print_summary(size, worlds)


if __name__ == "__main__":
    main()
