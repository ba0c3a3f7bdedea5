"""The process that Spark forks its Python workers from. What it imports, they need not."""

import gc
from importlib import import_module

if __name__ == "__main__":
    from pyspark.daemon import manager

    for name in (
        "pyspark.worker",
        "mastering.engine.spread.stages",
        "mastering.engine.spread.results",
    ):
        import_module(name)
    gc.freeze()  # a worker collects garbage after each task
    manager()
