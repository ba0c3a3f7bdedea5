"""Runs work in threads.

Arrow, NumPy and RapidFuzz let go of the interpreter, so threads put every core to work.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import pyarrow as pa

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Other = TypeVar("_Other")

_is_slight = ContextVar("is_slight", default=False)


@contextmanager
def without_threads() -> Iterator[None]:
    """Keeps work in one thread, since for a few records waking the others takes longer."""
    before = _is_slight.set(True)
    try:
        yield
    finally:
        _is_slight.reset(before)


def in_threads(
    work: Callable[[_Item], _Result], items: Iterable[_Item], at_once: int = 0
) -> Iterator[_Result]:
    """Yields the results in order. Progress is for the caller to report, from its own thread."""
    if _is_slight.get():
        yield from map(work, items)
        return
    with ThreadPoolExecutor(at_once or pa.cpu_count()) as threads:
        yield from threads.map(work, items)


def both(one: Callable[[], _Result], other: Callable[[], _Other]) -> tuple[_Result, _Other]:
    """Runs two functions at once, the first in the caller's thread with its database connection."""
    with ThreadPoolExecutor(1) as thread:
        meanwhile = thread.submit(other)
        return one(), meanwhile.result()
