"""Reads the old records for a refresh."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records
from mastering.engine.preparing.prepare import Prepared


class Stored(NamedTuple):
    prepared: Prepared
    originals: Callable[[Sequence[str], Ints], Mapping[str, pa.ListArray]]
    """Reads some attributes' written values at some rows, since reading all would take long."""

    def originals_at(self, rows: Ints, attributes: Sequence[str]) -> Records:
        names = replace(self.prepared.records, values={}).take(rows)
        return replace(names, values=self.originals(attributes, rows))
