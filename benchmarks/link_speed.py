"""Times `samewise link` on a long list, beside a TF-IDF top-k join, and `POST match/`.

The join is scikit-learn's character trigrams with sparse_dot_topn on all cores. It gets a sample
of the rows, and its search time is scaled up to all of them.
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from known import read_text_table
from name_lists import NameList, generate_name_list
from pyarrow import csv
from speed import measure

from tests.journeys.server import Server

_SEED = 1_000
_LOOK_UPS, _ROWS_OF_THE_JOIN = 200, 1_000


def whole_job(names: NameList, folder: Path) -> None:
    for name, texts in (("rows", names.rows), ("list", names.reference)):
        csv.write_csv(pa.table({"name": texts}), folder / f"{name}.csv")
    command = [sys.executable, "-c", "from mastering.site.cli import main; main()", "link"]
    files = [folder / "rows.csv", "--to", folder / "list.csv", "--out", folder / "out"]
    run = measure([*command, *files], limit=600)
    stages = ", ".join(f"{name} {seconds:.1f}" for name, seconds in run.stages.items())
    print(f"Samewise: {run.seconds:.1f} s, {run.cpu_seconds:.1f} CPU s, load {run.load:.1f}")
    print(f"  {run.peak_bytes / 1e9:.2f} GB; {stages}")
    links = read_text_table(folder / "out" / "links.csv").to_pydict()
    is_right = np.array([int(x or -9) - 1 for x in links["match_id"]]) == names.truth
    is_match, listed = np.array(links["match_status"]) == "match", np.array(names.truth) >= 0
    precision, recall = is_right[is_match].mean(), (is_right & is_match)[listed].mean()
    print(f"  precision {precision:.3f}, recall {recall:.3f}")
    print(f"  first candidate right for {is_right[listed].mean():.3f}", flush=True)


def look_ups(names: NameList, folder: Path) -> None:
    """Calls a real server whose project has only the list, so the first call also trains."""
    with Server(folder) as server:
        api = server.start().api()
        project = f"projects/{api.call('POST', 'projects/', json={'name': 'List'}).json()['id']}/"
        api.job(f"{project}list/", files={"file": ("list.csv", (folder / "list.csv").read_bytes())})
        cpu_clock, times = ~server.process.pid << 3 | 2, []  # as Linux numbers a process's clock
        for name in names.rows[-_LOOK_UPS:]:
            start = time.perf_counter(), time.clock_gettime(cpu_clock)
            api.call("POST", f"{project}match/", json={"values": {"name": name}})
            times.append(np.subtract((time.perf_counter(), time.clock_gettime(cpu_clock)), start))
    first, usual = 1000 * times[0], 1000 * np.percentile(times, 95, axis=0)
    print(f"POST match/, in ms and the server's CPU ms: first {first.round()},")
    print(f"  95th percentile {usual.round()}", flush=True)


def tf_idf_join(names: NameList) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    start = time.process_time()
    trigrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), dtype=np.float32)
    listed = trigrams.fit_transform(names.reference).T.tocsr()
    indexed, rows = time.process_time(), trigrams.transform(names.rows[:_ROWS_OF_THE_JOIN])
    best = sp_matmul_topn(rows, listed, 2, sort=True, n_threads=pa.cpu_count())
    search = (time.process_time() - indexed) * len(names.rows) / rows.shape[0]
    truth = np.array(names.truth[: rows.shape[0]])
    right = (np.asarray(best.argmax(axis=1)).ravel() == truth)[truth >= 0].mean()
    print(f"TF-IDF: {indexed - start:.1f} CPU s to index, and about {search:.0f} to search")
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    print(f"  {peak / 1e9:.2f} GB; first candidate right for {right:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="the file has a tenth as many")
    size = parser.parse_args().size
    names = generate_name_list(_SEED, size // 10, size)
    with TemporaryDirectory() as folder:
        whole_job(names, Path(folder))
        look_ups(names, Path(folder))
    with ProcessPoolExecutor(1, get_context("spawn")) as alone:  # for a peak of its own
        alone.submit(tf_idf_join, names).result()


if __name__ == "__main__":
    main()
