"""Runs the process that Spark forks its Python workers from. What it imports, they need not."""

from mastering.engine.core.allocator import reuse_freed_memory
from mastering.site.startup import quick_imports

if __name__ == "__main__":
    reuse_freed_memory()
    with quick_imports():  # it also spares these modules the search for garbage after each task
        from pyspark import daemon, worker  # noqa: F401

        from mastering.engine import pipeline  # noqa: F401
        from mastering.engine.identity import summaries  # noqa: F401
        from mastering.engine.learning import reporting  # noqa: F401

    daemon.manager()
