"""Turns foreign and separation keys into links and classes of records."""

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.core.keys import Entries
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.values import codes_of, offsets_of, owners


def key_entries(values: pa.ListArray) -> Entries:
    return Entries(owners(values), codes_of(values.flatten()))


def key_links(values: pa.ListArray) -> Pairs:
    return key_entries(values).chains()


def key_classes(values: pa.ListArray) -> Ints:
    """Gives one number to records whose values overlap, and -1 to those with none."""
    return np.where(np.diff(offsets_of(values)) > 0, key_links(values).components(len(values)), -1)
