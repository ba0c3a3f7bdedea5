"""Runs the decoder of a packed format in a process of its own, under a cap on memory and time.

A workbook or a Parquet file has many ways to spell gigabytes in a few bytes, and their libraries
allocate whatever is asked. A cap holds for all of those ways, and a crash ends only the decoder.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import IO, Any

from mastering.engine.core.errors import InputError
from mastering.engine.reading.limits import Cap

Decoder = Callable[[Path], Iterator[Any]]
"""Gives a file's content bit by bit, never as None. It and what it gives are pickled."""

_SECONDS_BETWEEN_LOOKS = 0.01


@contextmanager
def decoded(decoder: Decoder, path: Path, cap: Cap) -> Iterator[Iterator[Any]]:
    """Runs the decoder on the file under the cap, and passes on its items and its errors."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    ) as process:
        assert process.stdin
        assert process.stdout
        # It tells its own id, since on Windows a virtual environment's Python is only a launcher.
        watcher = _Watcher(pickle.load(process.stdout), cap)
        watcher.start()
        try:
            with process.stdin:
                pickle.dump((decoder, path, cap), process.stdin)
            yield _received(process.stdout, watcher)
        finally:
            watcher.is_done.set()
            watcher.join()


class _Watcher(Thread):
    """Ends the decoder when it passes the cap, or when no more is wanted of it."""

    def __init__(self, pid: int, cap: Cap) -> None:
        super().__init__(daemon=True)
        self._pid, self._cap, self.is_done = pid, cap, Event()
        self.refusal = InputError("The file cannot be read: it is damaged. Save it again.")

    def run(self) -> None:
        import psutil

        with suppress(psutil.NoSuchProcess):
            decoder = psutil.Process(self._pid)
            try:
                while not self.is_done.wait(_SECONDS_BETWEEN_LOOKS):
                    self._cap.check_memory(decoder.memory_info().rss)
                    self._cap.check_time(sum(decoder.cpu_times()[:2]))
            except InputError as refusal:
                self.refusal = refusal
            decoder.kill()


def _received(pipe: IO[bytes], watcher: _Watcher) -> Iterator[Any]:
    try:
        while (item := pickle.load(pipe)) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    except (EOFError, MemoryError, pickle.UnpicklingError) as error:
        raise watcher.refusal from error


def _send() -> None:
    with os.fdopen(sys.stdout.fileno(), "wb") as pipe:
        pickle.dump(os.getpid(), pipe)
        pipe.flush()
        decoder, path, cap = pickle.load(sys.stdin.buffer)
        sent = 0
        try:
            for item in decoder(path):
                sent += len(pickled := pickle.dumps(item))
                cap.check_content(sent)
                pipe.write(pickled)
            pickle.dump(None, pipe)
        except Exception as error:
            pickle.dump(error, pipe)


if __name__ == "__main__":
    _send()
