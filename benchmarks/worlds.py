"""Measures accuracy with no labels on generated customers from worlds drawn by seed.

Each world is resolved whole, with 5% duplicates and with none, by `samewise resolve`. The last two
keep about half of the records. In the row of the worst, each figure may be another world's.
"""

import argparse
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import generated
from known import Known, groups_of, read_text_table
from markdown_table import head, row
from pyarrow import parquet
from shapes import NONE, WHOLE, shaped
from speed import SAMEWISE

from benchmarks.evaluation.pair_counts import PairCounts

_SHAPES = (WHOLE, "few", NONE)


def measure(size: int, world: int, options: argparse.Namespace) -> dict[str, PairCounts]:
    folder = generated.folder_of("customers", size, world)
    whole = Known.read([*folder.glob("*.csv")], parquet.read_table(folder / generated.TRUTH))
    limit = ["--memory-limit", options.memory_limit] if options.memory_limit else []
    return {shape: resolved(shaped(whole, shape, world), limit) for shape in options.shapes}


def resolved(known: Known, arguments: Sequence[str]) -> PairCounts:
    with TemporaryDirectory() as scratch:
        files, out = known.write(Path(scratch)), Path(scratch, "out")
        command = [*SAMEWISE, "--no-golden", *arguments, *map(str, files), "--out", str(out)]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode:
            raise SystemExit(run.stderr or f"samewise resolve ended with {run.returncode}.")
        found = groups_of(known.sources, read_text_table(out / "clusters.csv"), "entity_id")
    return PairCounts.of(found, known.entity_of)


def headings(shapes: Sequence[str]) -> Iterator[str]:
    for shape in shapes:
        names = ["False pairs per 1,000"] if shape == NONE else ["Precision", "Recall", "F1"]
        yield from (f"{name}, {shape}" for name in names)


def worst_of(worlds: Sequence[Mapping[str, PairCounts]]) -> Iterator[str]:
    """Yields the worst figures of some worlds, or one world's own."""
    for shape in worlds[0]:
        counts = [world[shape] for world in worlds]
        if shape == NONE:
            yield f"{max(each.false_per_thousand for each in counts):.2f}"
        else:
            figures = [(each.precision, each.recall, each.f1) for each in counts]
            yield from (f"{min(column):.4f}" for column in zip(*figures, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sizes", nargs="+", type=int, default=[20_000, 100_000], help="records of a whole world")
    add("--worlds", nargs="+", type=int, default=[*range(10)], metavar="SEED")
    add("--shapes", nargs="+", choices=_SHAPES, default=_SHAPES)
    add("--memory-limit", metavar="SIZE", help="resolve within this limit")
    options = parser.parse_args()
    if min(options.sizes) < 2 or min(options.worlds) < 0:
        parser.error("--sizes must be at least 2, and --worlds at least 0")
    options.shapes = list(dict.fromkeys(options.shapes))
    print(head(["Records", "World"], [*headings(options.shapes)]))
    for size in options.sizes:
        worlds = []
        for seed in options.worlds:
            worlds.append(measure(size, seed, options))
            print(row([f"{size:,}", str(seed), *worst_of(worlds[-1:])]), flush=True)
        print(row([f"{size:,}", "**Worst**", *worst_of(worlds)]), flush=True)


if __name__ == "__main__":
    main()
