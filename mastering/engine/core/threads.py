"""Arrow, NumPy and RapidFuzz let go of the interpreter, so threads put every core to work."""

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
    """For work on a few records, which takes less time than waking the threads would."""
    before = _is_slight.set(True)
    try:
        yield
    finally:
        _is_slight.reset(before)


def in_threads(
    work: Callable[[_Item], _Result], items: Iterable[_Item], at_once: int = 0
) -> Iterator[_Result]:
    """In the order of the items. Progress is for the caller to report, from its own thread."""
    if _is_slight.get():
        yield from map(work, items)
        return
    with ThreadPoolExecutor(at_once or pa.cpu_count()) as threads:
        yield from threads.map(work, items)


def both(one: Callable[[], _Result], other: Callable[[], _Other]) -> tuple[_Result, _Other]:
    """At the same time. The first runs in the caller's thread, with its database connection."""
    with ThreadPoolExecutor(1) as thread:
        meanwhile = thread.submit(other)
        return one(), meanwhile.result()
