"""Runs a Celery worker. `serve` starts each as `python -m mastering.site.worker QUEUE FD`.

That writes a byte to the file descriptor once it is taking tasks.
"""

import gc
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

import django
from celery.exceptions import SecurityWarning
from celery.signals import task_postrun, worker_before_create_process, worker_ready
from django.conf import settings

from mastering.engine.core.allocator import (
    give_back_freed_memory,
    reuse_freed_memory,
)
from mastering.site.startup import quick_imports

_NICENESS = 19  # so that people at the desk never wait behind a job


def work(queue: str, when_ready: Callable[[Any], object]) -> None:
    """Works on a queue. `when_ready` gets the worker's timer."""
    # Celery warns of root because a message may be a pickle, and ours take only JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    os.nice(_NICENESS)
    from mastering.site.celery import JOBS_QUEUE, app

    for signal in (worker_before_create_process, worker_ready):
        # Or a task's first full collection would walk every module, and copy its shared pages.
        signal.connect(lambda **_: gc.freeze(), weak=False)
    worker_ready.connect(lambda sender, **_: when_ready(sender.timer), weak=False)
    task_postrun.connect(lambda **_: give_back_freed_memory(), weak=False)
    if queue == JOBS_QUEUE:
        _load_word_tables()
    # The learner keeps its cache in one process.
    pool = f"--concurrency={settings.JOBS_AT_ONCE}" if queue == JOBS_QUEUE else "--pool=solo"
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.start(["--quiet", "worker", f"--queues={queue}", f"--hostname={queue}@%h", pool, *alone])


def _load_word_tables() -> None:
    """Spares the first jobs that wait, by tagging a column before the worker forks."""
    import pyarrow as pa

    from mastering.engine.preparing.tagging import suggest_tags

    suggest_tags(pa.table({"column": ["some words"] * 10}))


if __name__ == "__main__":
    reuse_freed_memory()
    with quick_imports():
        django.setup()
    work(sys.argv[1], lambda _: os.write(int(sys.argv[2]), b"."))
