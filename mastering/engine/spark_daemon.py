"""Runs the process that Spark forks its Python workers from. What it imports, they need not."""

import gc

from mastering.engine import pipeline  # noqa: F401
from mastering.engine.identity import summaries  # noqa: F401
from mastering.engine.learning import reporting  # noqa: F401

if __name__ == "__main__":
    from pyspark import daemon, worker  # noqa: F401

    gc.freeze()  # a worker collects garbage after each task
    daemon.manager()
