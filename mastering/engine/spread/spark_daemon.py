"""The process that Spark forks its Python workers from. What it imports, they need not."""

import gc

from mastering.engine.spread import blocking, reporting, results, summaries  # noqa: F401

if __name__ == "__main__":
    from pyspark import daemon, worker  # noqa: F401

    gc.freeze()  # a worker collects garbage after each task
    daemon.manager()
