"""Measures what a piece of work costs a running server: time, CPU and peak memory."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

import psutil

HEADINGS = "| Work | s | CPU s | Worker GB | Web server GB | Note |\n|---|--:|--:|--:|--:|---|"
_POLL_SECONDS = 0.1
_NOT_OURS = ("java", "postgres")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    worker_bytes: int
    web_bytes: int

    @classmethod
    def total(cls, costs: Sequence["Cost"]) -> "Cost":
        seconds, cpu_seconds, workers, web = zip(*costs, strict=True)
        return cls(sum(seconds), sum(cpu_seconds), max(workers), max(web))

    def row(self, name: str, note: str = "") -> str:
        peaks = " | ".join(f"{each / 1e9:.2f}" for each in self[2:])
        return f"| {name} | {self.seconds:.1f} | {self.cpu_seconds:.1f} | {peaks} | {note} |"


class Meter:
    def __init__(self, process_id: int) -> None:
        self._server = psutil.Process(process_id)
        self.stage = ""
        """The work keeps its stage here, so that the note can say when the workers peaked."""
        self.note = ""

    def row(self, name: str, work: Callable[[], object]) -> Cost:
        """Does the work, and prints its cost."""
        self.stage = self.note = peaked_in = ""
        workers = web = 0
        before, start = self._cpu_seconds(), time.monotonic()
        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(work)
            while True:
                with suppress(psutil.Error):
                    worker_now, web_now = self._memory()
                    peaked_in = self.stage if worker_now > workers else peaked_in
                    workers, web = max(workers, worker_now), max(web, web_now)
                if wait([working], _POLL_SECONDS).done:
                    break
            working.result()
        cost = Cost(time.monotonic() - start, self._cpu_seconds() - before, workers, web)
        print(cost.row(name, self.note or (peaked_in and f"Peak: {peaked_in}")), flush=True)
        return cost

    def _cpu_seconds(self) -> float:
        """Counts the processes that have ended too, as their parents' children."""
        total = 0.0
        for each in (self._server, *self._server.children(recursive=True)):
            with suppress(psutil.Error):
                total += sum(each.cpu_times()[:4])
        return total

    def _memory(self) -> tuple[int, int]:
        """Gives the memory of the largest worker, and of the largest other process of ours."""
        family = [self._server, *self._server.children(recursive=True)]
        others = {each for each in family if each.name() in _NOT_OURS}
        workers, web = [0], [0]
        for each in family:  # A parent comes before its children.
            if each in others or each.parent() in others:
                others.add(each)
            else:
                is_worker = "mastering.site.worker" in each.cmdline()
                (workers if is_worker else web).append(each.memory_info().rss)
        return max(workers), max(web)
