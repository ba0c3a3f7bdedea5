"""Times an import job against a plain COPY of the same file into a table with no index."""

import argparse
import os
import statistics
import tempfile
import threading
import time
from pathlib import Path

import psutil
from generated import customer_files

from mastering.site.database import django_with_database, migrate
from mastering.site.home import open_home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = _one_file(customer_files(options.rows), Path(folder, "customers.csv"))
        os.environ["SAMEWISE_HOME"] = str(Path(folder, "home"))
        with django_with_database(open_home()):
            migrate()
            memory = _PeakMemory()
            runs = [(_plain_copy(path), *_import(path, run)) for run in range(options.runs)]
        copied, imported, rows = map(statistics.median, zip(*runs, strict=True))
        print(f"{rows:,.0f} rows, {path.stat().st_size / 1e6:.0f} MB; medians of {options.runs}")
        print(f"COPY {copied:.2f} s, import {imported:.2f} s: {imported / copied:.1f} times")
        print(f"Peak memory of the job and Postgres together: {memory.peak / 1e6:.0f} MB")


def _one_file(files: list[Path], path: Path) -> Path:
    """Joins files that have the same columns under different names, and no id in common."""
    with path.open("wb") as whole:
        for number, each in enumerate(files):
            with each.open("rb") as lines:
                if number:
                    next(lines)
                whole.writelines(lines)
    return path


def _plain_copy(path: Path) -> float:
    from django.db import connection

    with connection.cursor() as cursor, path.open("rb") as file:
        columns = ", ".join(f"c{n} text" for n in range(file.readline().count(b",") + 1))
        cursor.execute(f"DROP TABLE IF EXISTS plain; CREATE TABLE plain ({columns}); ")
        cursor.execute("CHECKPOINT")
        start = time.perf_counter()
        with cursor.copy("COPY plain FROM STDIN (FORMAT CSV)") as copy:
            while block := file.read(2**20):
                copy.write(block)
        seconds = time.perf_counter() - start
        cursor.execute("CHECKPOINT")
        return seconds


def _import(path: Path, run: int) -> tuple[float, int]:
    """Times an import from the stored upload to the commit, through the runner that workers use."""
    from django.core.files import File

    from mastering.engine.reading.options import ReadOptions
    from mastering.jobs.runner import run_job
    from mastering.projects.services.accounts import create_user
    from mastering.projects.services.projects import create_project
    from mastering.sources import jobs  # noqa: F401
    from mastering.sources.services.imports import start_import

    manager = create_project(create_user(f"manager{run}", None), "Benchmark")
    with path.open("rb") as file:
        job = start_import(manager, File(file), "customers", ReadOptions(id_column="id"))
    start = time.perf_counter()
    run_job(job.pk)
    seconds = time.perf_counter() - start
    job.refresh_from_db()
    assert job.result, job.error
    return seconds, job.result["records"]


class _PeakMemory:
    """Watches the memory of this process and its children, with shared pages counted once."""

    def __init__(self) -> None:
        self.peak = 0
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        us = psutil.Process()
        while True:
            try:
                family = [us, *us.children(recursive=True)]
                self.peak = max(self.peak, sum(each.memory_full_info().pss for each in family))
            except psutil.Error:
                continue
            time.sleep(0.2)


if __name__ == "__main__":
    main()
