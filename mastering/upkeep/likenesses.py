"""Knows an erased row without an id again, from short digests of its cells.

A digest is short so that many values share it.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import hashes
from mastering.engine.core.schema import ID_TAGS, KEY_TAGS, Tag
from mastering.engine.core.values import as_mask
from mastering.engine.pairing.rows import MOST_SHARERS, naming_attributes
from mastering.engine.preparing.text import squeeze
from mastering.sources.models import Source
from mastering.sources.queries import current_schema
from mastering.upkeep.models import Likeness

_BITS = 24
BLANK = -1
_LONGEST_NAME = 60
_PERSONAL = (Tag.BIRTHDATE, Tag.EMAIL, *ID_TAGS, *KEY_TAGS)


class Roles:
    """Tells what each of a source's columns says of who a row is."""

    def __init__(self, source: Source) -> None:
        self._source, schema = source, current_schema(source.project)
        (spec,) = (each for each in schema.sources if each.name == source.name)
        fed = [(x, spec.feeds[x.name].columns) for x in schema.cleaned if x.name in spec.feeds]
        self.tags = {column: each.tag for each, columns in fed for column in columns}
        naming = naming_attributes(schema, spec, source.columns)
        self._names = {column for name in naming for column in spec.feeds[name].columns}

    def spellings(self, row: pa.Table) -> dict[str, list[int]]:
        """Hashes each name less any one letter.

        Two names that are a typo apart have one in common.
        """
        found = {}
        for column in self._names.intersection(row.column_names):
            name = (squeeze(row[column].combine_chunks())[0].as_py() or "")[:_LONGEST_NAME]
            shorter = [name[:n] + name[n + 1 :] for n, x in enumerate(name) if x.isalpha()]
            marks = marks_of(self._source, pa.chunked_array([[name, *shorter]]))
            found[column] = sorted({*marks.tolist()} - {BLANK})
        return found

    def are_one(
        self, erased: Likeness, cells: Mapping[str, int], spellings: Mapping[str, list[int]]
    ) -> bool:
        """Tells whether a row is an erased one.

        A relative shares most cells too, but has another name, birthdate and email.
        """
        both = {name for name, mark in cells.items() if mark != BLANK and name in erased.cells}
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


def likenesses_of(source: Source, values: pa.Table, others: pa.Table) -> Iterator[Likeness]:
    roles = Roles(source)
    columns = [name for name in values.column_names if name in roles.tags]
    own = {name: marks_of(source, values[name]).tolist() for name in columns}
    theirs = {name: marks_of(source, others[name]) for name in columns}
    for row in range(len(values)):
        cells = {name: marks[row] for name, marks in own.items() if marks[row] != BLANK}
        rare = [
            name for name, mark in cells.items() if (theirs[name] == mark).sum() <= MOST_SHARERS
        ]
        yield Likeness(cells, rare, roles.spellings(values.slice(row, 1)))


def marks_of(source: Source, cells: pa.ChunkedArray) -> Ints:
    """Gives the short digest of each cell."""
    texts = squeeze(cells.combine_chunks()).fill_null("")
    salted = pc.binary_join_element_wise(source.created_at.isoformat(), texts, "")
    return np.where(as_mask(pc.equal(texts, "")), BLANK, hashes(salted) % 2**_BITS)
