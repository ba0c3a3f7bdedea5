"""Starts child processes that end with this one, however it ends."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from mastering.engine.core.errors import InputError

_PR_SET_PDEATHSIG = 1
_CLONE_NEWUSER = 0x10000000

Process = subprocess.Popen[bytes]


@contextmanager
def child_process(
    command: Sequence[str | Path],
    *,
    stop_with: signal.Signals,
    patience: float,
    never_as_root: bool = False,
    **options: Any,
) -> Iterator[Process]:
    """Starts a child.

    It has its own process group, so that Ctrl-C reaches only us and we stop it in its turn.
    """
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None

    def before_start() -> None:
        # In a user namespace of its own the child is nobody, yet still owns our files.
        if never_as_root and os.geteuid() == 0 and (libc is None or libc.unshare(_CLONE_NEWUSER)):
            raise PermissionError
        if libc:
            libc.prctl(_PR_SET_PDEATHSIG, int(stop_with))

    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=before_start,
            **options,
        )
    except subprocess.SubprocessError as error:
        raise InputError(
            "The embedded Postgres cannot run as root here. "
            "Start Samewise as an ordinary user, or set DATABASE_URL."
        ) from error
    try:
        yield process
    finally:
        process.send_signal(stop_with)
        with suppress(subprocess.TimeoutExpired):
            process.wait(patience)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Kept:
    """Holds a child that `revive` starts again if it has ended."""

    def __init__(self, name: str, start: Callable[[], AbstractContextManager[Process]]) -> None:
        self._name, self._start, self._stack = name, start, ExitStack()

    def __enter__(self) -> Self:
        self._process = self._stack.enter_context(self._start())
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def revive(self) -> None:
        """Restarts the child if it has ended.

        Call it only from the main thread, since a child ends with the thread that started it.
        """
        if self.has_ended:
            print(f"{self._name} has stopped. Starting it again.", file=sys.stderr, flush=True)
            self._stack.close()
            self.__enter__()
