"""Sizes Spark's executors, waits for them, and gives them back when a run is no longer wanted."""

import time
from collections.abc import Callable
from contextlib import suppress
from subprocess import Popen
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, Self

from mastering.engine.core.errors import InputError

if TYPE_CHECKING:
    from pyspark import SparkContext

_PATIENCE = "spark.samewise.executorTimeout"
_OVERHEAD = "spark.executor.memoryOverhead"
_SETTLING_SECONDS = 3
_ROUND_SECONDS = 0.5


def make_room_for_python(settings: Any, task_memory: int) -> None:
    """Asks YARN or Kubernetes for each task's memory, which Spark would otherwise not count.

    `spark.executor.pyspark.memory` would also cap address space, of which Arrow reserves far more.
    """
    if not settings.contains(f"{_OVERHEAD}Factor"):
        tasks = settings.getInt("spark.executor.cores", 1) // settings.getInt("spark.task.cpus", 1)
        for_java = max(384, settings.getSizeAsMb("spark.executor.memory", "1g") // 10)
        settings.setIfMissing(_OVERHEAD, f"{for_java + tasks * task_memory // 2**20}m")


def wait_for_executors(context: "SparkContext") -> None:
    """Returns once they have stopped arriving, so that Spark's parallelism counts them."""
    if context._jsc.sc().isLocal():
        context.parallelize([0], 1).map(int)._jrdd.countAsync()  # Python starts up meanwhile
        return
    context.parallelize([0], 1)._jrdd.count()  # with dynamic allocation, only work brings any
    cores = 0
    while cores < (cores := context.defaultParallelism):
        time.sleep(_SETTLING_SECONDS)


class Watchdog(Thread):
    """Stops Spark's work if `check` raises or no executor comes, and then raises that cause.

    It is a thread, because the run's own is inside a call to Java for as long as a stage lasts.
    """

    def __init__(self, java: "Popen[bytes]", settings: Any, check: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self.context: SparkContext | None = None
        self._java, self._check, self._ended = java, check, Event()
        self._patience = settings.getTimeAsSeconds(_PATIENCE, "10min")
        self._served_at = time.monotonic()
        self._cause: Exception | None = None

    def run(self) -> None:
        from py4j.protocol import Py4JError

        while not self._ended.wait(_ROUND_SECONDS):
            try:
                self._check()
                with suppress(Py4JError):  # the run's own thread tells of that
                    self._check_is_served()
            except Exception as cause:
                self._cause = self._cause or cause
                with suppress(Py4JError):
                    self._stop_the_work()

    def _check_is_served(self) -> None:
        if self.context and not _lacks_executors(self.context):
            self._served_at = time.monotonic()
        elif time.monotonic() - self._served_at > self._patience:
            raise InputError(
                f"Spark gave no executor for {self._patience:,} seconds. The cluster is full, or "
                f"no worker has the cores and memory asked for. To wait longer, set {_PATIENCE}."
            )

    def _stop_the_work(self) -> None:
        if self.context:
            self.context.cancelAllJobs()
        else:
            self._java.terminate()  # it is still waiting for the master

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._ended.set()
        self.join()
        if self._cause and isinstance(error, Exception):
            raise self._cause from error


def _lacks_executors(context: "SparkContext") -> bool:
    spark = context._jsc.sc()
    status = spark.statusTracker()
    if spark.isLocal() or not len(status.getActiveJobIds()):
        return False
    return len(status.getExecutorInfos()) < 2  # the driver is listed too
