"""Each stage's CPU time on generated customers, beside one pass over what it reads and writes."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from generated import customer_files
from known import read_text_table
from markdown_table import head, row
from pyarrow import csv
from speed import FIRST_STAGE, SAMEWISE, measure

from mastering.engine.core.pairs import Pairs

_PAIRS_A_RECORD = 2
_GROUPED = {
    "Trying keys": "Blocking",
    "Finding pairs": "Blocking",
    "Building blocks": "Blocking",
    "Learning": "Fitting and scoring",
    "Scoring pairs": "Fitting and scoring",
}


def passes(files: list[Path], out: Path) -> dict[str, tuple[str, Callable[[], object]]]:
    """Gives the least work of each stage, in words and as a function."""
    tables = [read_text_table(path) for path in files]
    texts = [x.combine_chunks() for table in tables for x in table.drop_columns("id").columns]
    size, attributes = sum(map(len, tables)), range(tables[0].num_columns - 1)
    random, clusters = np.random.default_rng(0), csv.read_csv(out / "clusters.csv")
    pairs = Pairs.of(*random.integers(size, size=(2, _PAIRS_A_RECORD * size)))
    left, right, codes = pairs.left, pairs.right, np.arange(size, dtype=np.int32)
    weights, levels = np.ones(8, np.float32), random.integers(8, size=len(pairs))
    return {
        FIRST_STAGE: ("Arrow parses the files", lambda: [*map(read_text_table, files)]),
        "Cleaning values": ("Upper-case each value", lambda: [*map(pc.ascii_upper, texts)]),
        "Blocking": ("Hash each value", lambda: [*map(pa.Array.dictionary_encode, texts)]),
        "Comparing records": (
            "Test each pair's values for equality",
            lambda: [codes[left] == codes[right] for _ in attributes],
        ),
        "Fitting and scoring": (
            "Add up each pair's weights",
            lambda: sum(weights[levels] for _ in attributes),
        ),
        "Clustering": ("Connected components", lambda: pairs.components(size)),
        "Writing": ("Arrow writes `clusters.csv`", lambda: csv.write_csv(clusters, out / "again")),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--world", type=int, metavar="SEED", help="default: the usual world")
    options = parser.parse_args()
    files = customer_files(options.records, options.world)
    with TemporaryDirectory() as out:
        run = measure([*SAMEWISE, "--no-golden", *files, "--out", out], limit=np.inf)
        assert run
        print(head(["Stage", "The least work"], ["Share", "CPU s", "The least, CPU s"]))
        for stage, (words, work) in passes(files, Path(out)).items():
            spent = sum(y for x, y in run.cpu_stages.items() if _GROUPED.get(x, x) == stage)
            start = time.process_time()
            work()
            least, share = time.process_time() - start, spent / run.cpu_seconds
            print(row([stage, words, f"{share:.0%}", f"{spent:.1f}", f"{least:.2f}"]))
    print(f"\nIn all {run.cpu_seconds:.1f} CPU s, and {run.peak_bytes / 1e9:.2f} GB at the peak.")


if __name__ == "__main__":
    main()
