"""Keeps digests that keep erased records from coming back, without holding what they held."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Mask
from mastering.engine.core.records import SourceTable
from mastering.engine.core.schema import Schema, SourceSpec
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.text import squeeze
from mastering.engine.reading.differences import with_only
from mastering.engine.reading.findings import SetAside
from mastering.engine.reading.parties import without_columns
from mastering.sources.models import Source
from mastering.upkeep.likenesses import BLANK, Roles, likenesses_of, marks_of
from mastering.upkeep.models import Likeness, Tombstone


def bury(source: Source, table: SourceTable, others: pa.Table) -> None:
    """Leaves tombstones for some rows. `others` has the values of the remaining rows."""
    digests = _digests(source, _ids(source, table) or _rows(table.values))
    likenesses = [None] * len(table)
    if not source.options.id_column:
        likenesses = msgspec.to_builtins([*likenesses_of(source, table.values, others)])
    Tombstone.objects.bulk_create(
        Tombstone(source=source, digest=digest, likeness=likeness)
        for digest, likeness in dict(zip(digests, likenesses, strict=True)).items()
    )


def bury_party(source: Source, party: SourceSpec, table: SourceTable) -> None:
    digests = {*_digests(source, _party_in_rows(source, party, table))}
    Tombstone.objects.bulk_create(Tombstone(source=source, digest=digest) for digest in digests)


def without_erased_parties(source: Source, schema: Schema, table: SourceTable) -> SourceTable:
    """Empties a party's columns in the rows that name it as they did when it was erased."""
    given, parties = table, schema.parties_of(source.name)
    digests = _Graves(source).digests if parties else set()
    for party in parties if digests else ():
        found = [x in digests for x in _digests(source, _party_in_rows(source, party, given))]
        table = without_columns(table, party.columns, np.array(found, bool))
    return table


def are_erased(source: Source, table: SourceTable) -> Mask:
    graves = _Graves(source)
    if not graves.digests:
        return np.zeros(len(table), bool)
    texts = _ids(source, table) or _rows(table.values)
    found = np.array([each in graves.digests for each in _digests(source, texts)], bool)
    if graves.by_rare_cell:
        # A record that the source still has was not erased, however like one it has become.
        new = np.flatnonzero(as_mask(pc.greater(table.ids.cast(pa.int64()), source.last_number)))
        found[new[[*graves.rows_alike(table.values.take(new))]]] = True
    return found


def without_erased(source: Source, rows: list[SetAside]) -> list[SetAside]:
    graves = _Graves(source)
    return [row for row in rows if not (graves.digests and graves.have_ragged(row.cells))]


class _Graves:
    def __init__(self, source: Source) -> None:
        self._source = source
        stored = Tombstone.objects.filter(source=source).values_list("digest", "likeness")
        self.digests = {digest for digest, _ in stored}
        self.by_rare_cell: dict[int, list[Likeness]] = defaultdict(list)
        for likeness in msgspec.convert([x for _, x in stored if x], list[Likeness]):
            for column in likeness.rare:
                self.by_rare_cell[likeness.cells[column]].append(likeness)

    def rows_alike(self, values: pa.Table) -> Iterator[int]:
        roles = Roles(self._source)
        columns = [name for name in values.column_names if name in roles.tags]
        cells = np.array([marks_of(self._source, values[name]) for name in columns], int).T
        is_rare = np.isin(cells, [*self.by_rare_cell])
        for row in np.flatnonzero(is_rare.any(axis=-1)).tolist():
            own = dict(zip(columns, cells[row].tolist(), strict=True))
            spellings = roles.spellings(values.slice(row, 1))
            graves = (x for mark in cells[row, is_rare[row]] for x in self.by_rare_cell[mark])
            if any(roles.are_one(each, own, spellings) for each in graves):
                yield row

    def have_ragged(self, cells: list[str]) -> bool:
        """Tells whether a ragged row was erased.

        Its cells have no sure places, so any may be the id, or stand for any column.
        """
        if not self.digests.isdisjoint(_digests(self._source, cells)):
            return True
        if not self.by_rare_cell:
            return False
        own = {*marks_of(self._source, pa.chunked_array([cells], pa.string())).tolist()} - {BLANK}
        graves = (x for mark in own for x in self.by_rare_cell.get(mark, ()))
        return any(2 * len(own.intersection(x.cells.values())) > len(own) for x in graves)


def _party_in_rows(source: Source, party: SourceSpec, table: SourceTable) -> list[str]:
    own = _rows(with_only(table, party.columns).values)
    rows = _ids(source, table) or _rows(table.values)
    return ["\0".join([party.name, *each]) for each in zip(rows, own, strict=True)]


def _ids(source: Source, table: SourceTable) -> list[str]:
    return table.ids.to_pylist() if source.options.id_column else []


def _rows(values: pa.Table) -> list[str]:
    """Gives each row a text that ignores letter case, punctuation and the order of columns."""
    columns = (squeeze(each.combine_chunks()).to_pylist() for each in values.columns)
    return ["\0".join(sorted(filter(None, cells))) for cells in zip(*columns, strict=True)]


def _digests(source: Source, texts: Iterable[str]) -> Iterable[str]:
    salt = source.created_at.isoformat()
    return (sha256(f"{salt}{text}".encode()).hexdigest() for text in texts)
