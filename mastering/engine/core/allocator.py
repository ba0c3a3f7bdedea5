"""Lets heavy work reuse the memory that it frees, where the C library is glibc.

By default each large array gets fresh pages from the kernel, which takes a fifth of a run's time.
And Arrow and each thread keep free memory of their own, which raises the peak.
"""

import ctypes
import os
import platform

_IS_GLIBC = platform.libc_ver()[0] == "glibc"
_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8


def reuse_freed_memory() -> None:
    """Sets the allocator up. Call it before Arrow is imported."""
    if _IS_GLIBC:
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        for setting, value in ((_TRIM_THRESHOLD, 2**31 - 1), (_MMAP_MAX, 0), (_ARENA_MAX, 1)):
            ctypes.CDLL(None).mallopt(setting, value)


def give_back_freed_memory() -> None:
    if _IS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
