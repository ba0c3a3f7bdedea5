"""Gives a `cached_property` that threads do not wait for.

That of Python 3.11 has one lock for all of a class's instances.
"""

import functools
import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801
        def __init__(self, make):
            super().__init__(make)
            self.lock = nullcontext()
