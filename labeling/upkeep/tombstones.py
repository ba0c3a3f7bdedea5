"""Digests that keep erased records from coming back, without holding what they held."""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np
import pyarrow as pa

from labeling.upkeep.models import Tombstone
from mastering.engine.core.arrays import Mask
from mastering.engine.core.records import SourceTable
from mastering.engine.preparing.text import squeeze
from mastering.engine.reading.findings import SetAside
from mastering.sources.models import Source


def bury(source: Source, table: SourceTable) -> None:
    marks = {*_digests(source, _rows(table.values)), *_digests(source, _ids(source, table))}
    Tombstone.objects.bulk_create(Tombstone(source=source, digest=each) for each in marks)


def are_erased(source: Source, table: SourceTable) -> Mask:
    if not (buried := _buried(source)):
        return np.zeros(len(table), bool)
    texts = _ids(source, table) or _rows(table.values)
    return np.array([each in buried for each in _digests(source, texts)], bool)


def without_erased(source: Source, rows: list[SetAside]) -> list[SetAside]:
    """A ragged row has no sure place for its id, so any cell counts."""
    buried = _buried(source)
    return [row for row in rows if not buried or buried.isdisjoint(_digests(source, row.cells))]


def _buried(source: Source) -> set[str]:
    return set(Tombstone.objects.filter(source=source).values_list("digest", flat=True))


def _ids(source: Source, table: SourceTable) -> list[str]:
    return table.ids.to_pylist() if source.options.id_column else []


def _rows(values: pa.Table) -> list[str]:
    """Whatever the letter case, the punctuation and the order of the columns."""
    columns = (squeeze(each.combine_chunks()).to_pylist() for each in values.columns)
    return ["\0".join(sorted(filter(None, cells))) for cells in zip(*columns, strict=True)]


def _digests(source: Source, texts: Iterable[str]) -> Iterable[str]:
    salt = source.created_at.isoformat()
    return (sha256(f"{salt}{text}".encode()).hexdigest() for text in texts)
