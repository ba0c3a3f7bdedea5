"""Imports the libraries that learn from labels.

They take a second to import, so only labels bring them.
"""

import random
from functools import cache
from importlib import import_module


@cache
def import_learning() -> None:
    """Imports the learner, and keeps the caller's random state.

    An import of scikit-learn brings rich if it is there, which draws from the generator.
    """
    state = random.getstate()
    import_module("mastering.engine.learning.dedupe_adapter")
    random.setstate(state)
