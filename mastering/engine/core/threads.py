"""Arrow, NumPy and RapidFuzz let go of the interpreter, so threads put every core to work."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def in_threads(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """In the order of the items. Progress is for the caller to report, from its own thread."""
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        yield from threads.map(work, items)
