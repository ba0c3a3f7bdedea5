"""Digests that keep erased records from coming back, without holding what they held.

A source with ids knows a record by its id. One without knows it by its cells, most of which must
agree. A cell's digest is short, so that many values share it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labeling.upkeep.models import Likeness, Tombstone
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.hashes import hashes
from mastering.engine.core.records import SourceTable
from mastering.engine.core.schema import KEY_TAGS, Tag
from mastering.engine.core.values import as_mask
from mastering.engine.pairing.rows import MOST_SHARERS, naming_attributes
from mastering.engine.preparing.text import squeeze
from mastering.engine.reading.findings import SetAside
from mastering.sources.models import Source
from mastering.sources.queries import current_schema

_BITS = 24
_BLANK = -1
_LONGEST_NAME = 60
_PERSONAL = (Tag.BIRTHDATE, Tag.EMAIL, Tag.IDENTIFIER, *KEY_TAGS)


def bury(source: Source, table: SourceTable, others: pa.Table) -> None:
    """`others` has the values of the source's remaining rows."""
    digests = _digests(source, _ids(source, table) or _rows(table.values))
    likenesses = [None] * len(table)
    if not source.options.id_column:
        likenesses = msgspec.to_builtins([*_likenesses(source, table.values, others)])
    Tombstone.objects.bulk_create(
        Tombstone(source=source, digest=digest, likeness=likeness)
        for digest, likeness in dict(zip(digests, likenesses, strict=True)).items()
    )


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
        roles = _Roles(self._source)
        columns = [name for name in values.column_names if name in roles.tags]
        cells = np.array([_marks(self._source, values[name]) for name in columns], int).T
        is_rare = np.isin(cells, [*self.by_rare_cell])
        for row in np.flatnonzero(is_rare.any(axis=-1)).tolist():
            own = dict(zip(columns, cells[row].tolist(), strict=True))
            spellings = roles.spellings(values.slice(row, 1))
            graves = (x for mark in cells[row, is_rare[row]] for x in self.by_rare_cell[mark])
            if any(roles.are_one(each, own, spellings) for each in graves):
                yield row

    def have_ragged(self, cells: list[str]) -> bool:
        """Its cells have no sure places, so any may be the id, or stand for any column."""
        if not self.digests.isdisjoint(_digests(self._source, cells)):
            return True
        if not self.by_rare_cell:
            return False
        own = {*_marks(self._source, pa.chunked_array([cells], pa.string())).tolist()} - {_BLANK}
        graves = (x for mark in own for x in self.by_rare_cell.get(mark, ()))
        return any(2 * len(own.intersection(x.cells.values())) > len(own) for x in graves)


class _Roles:
    """What each of a source's columns says of who a row is."""

    def __init__(self, source: Source) -> None:
        self._source, schema = source, current_schema(source.project)
        (spec,) = (each for each in schema.sources if each.name == source.name)
        fed = [(x, spec.feeds[x.name].columns) for x in schema.cleaned if x.name in spec.feeds]
        self.tags = {column: each.tag for each, columns in fed for column in columns}
        naming = naming_attributes(schema, spec, source.columns)
        self._names = {column for name in naming for column in spec.feeds[name].columns}

    def spellings(self, row: pa.Table) -> dict[str, list[int]]:
        """Each name less any one letter. Two names that are a slip apart have one in common."""
        found = {}
        for column in self._names.intersection(row.column_names):
            name = (squeeze(row[column].combine_chunks())[0].as_py() or "")[:_LONGEST_NAME]
            shorter = [name[:n] + name[n + 1 :] for n, x in enumerate(name) if x.isalpha()]
            marks = _marks(self._source, pa.chunked_array([[name, *shorter]]))
            found[column] = sorted({*marks.tolist()} - {_BLANK})
        return found

    def are_one(
        self, erased: Likeness, cells: Mapping[str, int], spellings: Mapping[str, list[int]]
    ) -> bool:
        """A relative shares most cells too, but has another name, birthdate and email."""
        both = {name for name, mark in cells.items() if mark != _BLANK and name in erased.cells}
        same = {name for name in both if cells[name] == erased.cells[name]}
        changed = both - same
        renamed = {
            name
            for name in changed & self._names
            if set(spellings[name]).isdisjoint(erased.spellings.get(name, ()))
        }
        vouching = sum(self.tags[name] in _PERSONAL for name in same)
        if renamed:
            return vouching >= len(changed)
        conflicts = sum(
            name in self._names or self.tags[name] in (*_PERSONAL, Tag.SUFFIX, Tag.GENDER)
            for name in changed
        )
        return conflicts <= 1 and (len(same) > len(changed) or vouching > 1)


def _likenesses(source: Source, values: pa.Table, others: pa.Table) -> Iterator[Likeness]:
    roles = _Roles(source)
    columns = [name for name in values.column_names if name in roles.tags]
    own = {name: _marks(source, values[name]).tolist() for name in columns}
    theirs = {name: _marks(source, others[name]) for name in columns}
    for row in range(len(values)):
        cells = {name: marks[row] for name, marks in own.items() if marks[row] != _BLANK}
        rare = [
            name for name, mark in cells.items() if (theirs[name] == mark).sum() <= MOST_SHARERS
        ]
        yield Likeness(cells, rare, roles.spellings(values.slice(row, 1)))


def _marks(source: Source, cells: pa.ChunkedArray) -> Ints:
    """The short digest of each cell."""
    texts = squeeze(cells.combine_chunks()).fill_null("")
    salted = pc.binary_join_element_wise(source.created_at.isoformat(), texts, "")
    return np.where(as_mask(pc.equal(texts, "")), _BLANK, hashes(salted) % 2**_BITS)


def _ids(source: Source, table: SourceTable) -> list[str]:
    return table.ids.to_pylist() if source.options.id_column else []


def _rows(values: pa.Table) -> list[str]:
    """Whatever the letter case, the punctuation and the order of the columns."""
    columns = (squeeze(each.combine_chunks()).to_pylist() for each in values.columns)
    return ["\0".join(sorted(filter(None, cells))) for cells in zip(*columns, strict=True)]


def _digests(source: Source, texts: Iterable[str]) -> Iterable[str]:
    salt = source.created_at.isoformat()
    return (sha256(f"{salt}{text}".encode()).hexdigest() for text in texts)
