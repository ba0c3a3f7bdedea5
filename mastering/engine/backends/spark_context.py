"""Starts and stops Spark, and puts its failures in one line."""

import os
import re
import shutil
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import IO, TYPE_CHECKING, Any

from mastering.engine.backends.spark_executors import (
    Watchdog,
    make_room_for_python,
    wait_for_executors,
)
from mastering.engine.core.errors import InputError, quoted

if TYPE_CHECKING:
    from pyspark import SparkContext

_MASTER = re.compile(
    r"local(\[(\*|[1-9]\d*)(, ?\d+)?\])?|local-cluster\[[1-9]\d*, ?[1-9]\d*, ?\d+\]|yarn|k8s://\S+"
    r"|spark://(?P<hosts>[\w.-]+:\d{1,5}(,[\w.-]+:\d{1,5})*)"
)
_OUR_REFUSAL = re.compile(r"^mastering\.engine\.\S+Error: (.+)$", re.MULTILINE)
_ANY_FAULT = re.compile(r"\b(?!Py4J)\w*(?:Error|Exception): (.+)")
_SECONDS_TO_CONNECT = 10
_QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
_ONE_AT_A_TIME = Lock()  # Spark allows one context in a process


def _check_is_installed() -> None:
    if find_spec("pyspark") is None:
        raise InputError("Spark needs an extra. Install it with: pip install 'samewise[spark]'")
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=home and str(Path(home, "bin"))):
        where = f"JAVA_HOME, {quoted(home)}" if home else "the PATH"
        raise InputError(f"Spark needs Java 17 or later, and there is none in {where}.")


@contextmanager
def spark_context(
    master: str, folder: Path, log: Path, task_memory: int, check: Callable[[], None]
) -> Iterator["SparkContext"]:
    """Starts Spark.

    What Java says goes to `log`. Local masters spill into `folder`. `check` raises to stop.
    """
    _check_master(master)
    _check_is_installed()
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    with _ONE_AT_A_TIME, log.open("wb") as said, ExitStack() as running:
        failure = f"Spark did not start on {quoted(master)}"
        try:
            gateway = _java(master, folder, said, running)
            # Java has read spark-defaults.conf, so these are the user's settings too.
            settings = gateway.jvm.org.apache.spark.SparkConf(True)
            make_room_for_python(settings, task_memory)
            with Watchdog(gateway.proc, settings, check) as watchdog:
                watchdog.context = context = running.enter_context(_context(gateway, settings))
                wait_for_executors(context)
                failure = "Spark failed"
                yield context
        except (Py4JError, PySparkException) as error:
            if refusal := _OUR_REFUSAL.search(str(error)):
                raise InputError(refusal[1]) from error
            text = str(error) if isinstance(error, Py4JError) else log.read_text(errors="replace")
            faults = _ANY_FAULT.findall(text) or [str(error)]
            raise InputError(f"{failure}: {quoted(faults[-1], 300)}") from error


def _check_master(master: str) -> None:
    """Refuses a malformed or silent master, which Spark itself would try for a minute."""
    if not (found := _MASTER.fullmatch(master)):
        raise InputError(
            f"{quoted(master)} is not a Spark master. One looks like spark://host:7077, "
            "k8s://https://host:6443, yarn or local[4]."
        )
    if not found["hosts"]:
        return
    for host, port in (each.split(":") for each in found["hosts"].split(",")):
        with (
            suppress(OSError, OverflowError),
            socket.create_connection((host, int(port)), _SECONDS_TO_CONNECT),
        ):
            return
    raise InputError(f"No Spark master answers at {quoted(master)}. Check its host and port.")


def _java(master: str, folder: Path, said: IO[bytes], running: ExitStack) -> Any:
    from pyspark import SparkConf, SparkContext
    from pyspark.java_gateway import launch_gateway

    settings = SparkConf(loadDefaults=False).setMaster(master).setAppName("Samewise")
    settings.set("spark.ui.showConsoleProgress", "false")
    settings.set("spark.executorEnv.OPENBLAS_NUM_THREADS", "1")
    settings.set("spark.python.daemon.module", "mastering.site.spark_daemon")
    if master.startswith("local"):
        # Nothing then needs to be reached from another machine.
        settings.set("spark.ui.enabled", "false").set("spark.local.dir", str(folder))
        settings.set("spark.driver.host", "127.0.0.1")
        # Java only moves bytes, which tuning its code or compressing them would not repay here.
        settings.set("spark.driver.defaultJavaOptions", _QUICK_JAVA)
        settings.set("spark.shuffle.compress", "false")
        settings.set("spark.python.unix.domain.socket.enabled", "true")
        settings.set("spark.buffer.size", str(2**20))
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    gateway = launch_gateway(settings, {"stdout": said, "stderr": said, "cwd": folder})

    @running.callback
    def end_java() -> None:
        gateway.shutdown()
        gateway.proc.communicate()  # it ends when its input does
        SparkContext._gateway = SparkContext._jvm = SparkContext._active_spark_context = None

    return gateway


def _context(gateway: Any, settings: Any) -> "SparkContext":
    from pyspark import SparkConf, SparkContext

    # In batches of one, a piece of a value is passed on as soon as it is made.
    context = SparkContext(conf=SparkConf(_jconf=settings), gateway=gateway, batchSize=1)
    context.pythonExec = os.environ.get("PYSPARK_PYTHON", sys.executable)
    return context
