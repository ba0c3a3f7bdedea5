"""Deals generated rows out to the systems that export them."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import pyarrow as pa

from mastering.engine.core.records import RecordRef

_Truth = TypeVar("_Truth")


def dealt_out(
    rows: Sequence[tuple[_Truth, Mapping[str, str | None]]],
    systems: Sequence[str],
    headers_of: Mapping[str, Mapping[str, str]],
) -> tuple[dict[str, pa.Table], dict[RecordRef, _Truth]]:
    """Gives each system a table under its own headers, and each record its truth."""
    sources, truths = {}, dict[RecordRef, _Truth]()
    for place, system in enumerate(systems):
        own = rows[place :: len(systems)]
        ids = [f"{system[0].upper()}{10_001 + position}" for position in range(len(own))]
        columns = {header: [row[x] for _, row in own] for header, x in headers_of[system].items()}
        schema = pa.schema([(header, pa.string()) for header in ("id", *columns)])
        sources[system] = pa.table({"id": ids, **columns}, schema)
        truths |= {RecordRef(system, key): x for key, (x, _) in zip(ids, own, strict=True)}
    return sources, truths
