"""Shortens the imports that a process starts with, which are half of a small file's run."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import LazyLoader, find_spec, module_from_spec

from mastering.engine.core.without_pandas import keep_arrow_from_importing_pandas

_UNUSED_PARTS_OF_NUMPY = ("f2py", "testing")


@contextmanager
def quick_imports() -> Iterator[None]:
    """Speeds up the first imports of the engine. Once NumPy is loaded, there is nothing to gain."""
    if "numpy" in sys.modules:
        keep_arrow_from_importing_pandas()
        yield
        return
    gc.disable()  # modules last for good, so searching them for cycles finds nothing
    try:
        _defer_unused_parts_of_numpy()
        keep_arrow_from_importing_pandas()
        yield
    finally:
        gc.freeze()
        gc.enable()


def _defer_unused_parts_of_numpy() -> None:
    """Makes them load when they are first used. SciPy's `from numpy import *` would load them."""
    import numpy as np

    for name in _UNUSED_PARTS_OF_NUMPY:
        spec = find_spec(f"numpy.{name}")
        assert spec
        assert spec.loader
        spec.loader = LazyLoader(spec.loader)
        sys.modules[spec.name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(np, name, module)
