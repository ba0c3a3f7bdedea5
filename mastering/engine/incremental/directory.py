"""Keeps what a new record needs to know of the others, so that it need not join them all.

That is enough for equality rules and foreign keys, and for a model whose blocking is by keys and
whose comparisons weigh no tokens, as is usual for large data. Texts are looked up by their hashes.
A clash only adds a candidate, which is then tested.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from mastering.engine.blocking.hashed_keys import hashed_term
from mastering.engine.blocking.model import Clause
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints, distinct, ranges
from mastering.engine.core.hashes import hashes
from mastering.engine.core.keys import Entries, chained
from mastering.engine.core.records import Records
from mastering.engine.core.schema import DATE_TAGS, ID_TAGS, Schema, Tag
from mastering.engine.core.values import owners
from mastering.engine.preparing.bad_values import Reason
from mastering.engine.preparing.dates import DateColumn
from mastering.engine.preparing.formats import InferredFormats, formats_of
from mastering.engine.preparing.prepare import IGNORED, Prepared, prepare
from mastering.engine.rules.data import Data
from mastering.engine.rules.equality import rule_keys
from mastering.engine.rules.names import Condition, Operand, checked_conditions
from mastering.engine.rules.values import good_attribute_values

MOST_HOLDERS = 20
"""A value that more records have, such as a house number, identifies none of them."""


class ByAttribute(Data):
    """An arrival is of no source, so a column stands for its attribute, as written."""

    @classmethod
    def of_usable(cls, usable: Records, cleaned: Records) -> Self:
        return cls(usable, cleaned, dict, IGNORED.empty_table)

    def values_of(self, operand: Operand) -> pa.ListArray:
        if not operand.is_column:
            return super().values_of(operand)
        feeds = (each for source in self.originals.schema.sources for each in source.feeds.items())
        fed = next(name for name, feed in feeds if operand.name in feed.columns)
        return good_attribute_values(self.usable, fed)


def identifiers(schema: Schema) -> list[str]:
    """Lists the attributes of which one value may be enough to look a record up by."""
    return schema.tagged(Tag.EMAIL, Tag.PHONE, *ID_TAGS)


def _identifier_keys(cleaned: Records) -> Entries:
    lists = [cleaned.values[name] for name in identifiers(cleaned.schema)]
    rows = np.concatenate([np.empty(0, np.int64), *map(owners, lists)])
    texts = pa.concat_arrays([pa.array([], pa.string()), *(each.flatten() for each in lists)])
    return Entries(rows, hashes(texts))


class _Listing:
    """Lists the rows that have each hash."""

    def __init__(self, entries: Entries) -> None:
        self._keys, self._rows = _in_order(entries.keys, entries.rows)

    def rows_with(self, entries: Entries, most: float = np.inf) -> Ints:
        """Passes over a hash that more than `most` rows have."""
        wanted = distinct(entries.keys)
        starts, stops = (np.searchsorted(self._keys, wanted, side) for side in ("left", "right"))
        counts = np.where(stops - starts <= most, stops - starts, 0)
        return distinct(self._rows[ranges(starts, counts)[1]])


class Directory:
    def __init__(
        self,
        originals: Records,
        prepared: Prepared,
        clauses: Sequence[Clause],
        rules: tuple[str, ...],
    ) -> None:
        self._usable, self._records = prepared.usable(originals), prepared.records
        self._clauses = clauses
        self._formats = formats_of(originals).by_source
        shared = prepared.ignored.filter(pc.field("reason") == Reason.SHARED)
        self._shared = {
            name: hashes(shared.filter(pc.field("attribute") == name)["cleaned"].unique())
            for name in shared["attribute"].unique().to_pylist()
        }
        index, schema = RecordIndex(self._records), originals.schema
        self._statistics = index.statistics if clauses else None
        self._counts = {
            name: _in_order(hashes(column.values), column.counts)
            for name, column in (index.columns.items() if clauses else ())
        }
        self._conditions: list[Condition] = [
            *(each for rule in checked_conditions(rules, schema) for each in rule),
            *((frozenset([Operand(name, False)]),) for name in schema.tagged(Tag.FOREIGN_KEY)),
        ]
        self._by_clause = _Listing(self._keys(index))
        self._by_identifier = _Listing(_identifier_keys(self._records))
        self._by_condition = _Listing(self._rule_keys(self._usable, self._records))

    def prepared(self, arriving: Records, source: int) -> Prepared:
        """Cleans them by that source's formats, unless their dates show another order."""
        formats, schema = dict(self._formats[source]), arriving.schema
        for name in schema.tagged(*DATE_TAGS):
            order = DateColumn(arriving.values[name].flatten()).order or formats[name].date_order
            formats[name] = structs.replace(formats[name], date_order=order)
        return prepare(arriving, formats=InferredFormats([formats], []), shared=self._shared)

    def records_at(self, rows: Ints) -> tuple[Records, Records]:
        """Gives them as written but for bad values, and as cleaned."""
        return self._usable.take(rows), self._records.take(rows)

    def rows_near(self, arriving: Records, cleaned: Records) -> Ints:
        """Finds the records that share a key or an identifier with an arrival, or a rule links."""
        linked = fresh = self._by_condition.rows_with(self._rule_keys(arriving, cleaned))
        while len(fresh):
            reached = self._by_condition.rows_with(self._rule_keys(*self.records_at(fresh)))
            fresh = np.setdiff1d(reached, linked, assume_unique=True)
            linked = np.concatenate([linked, fresh])
        blocked = self._by_clause.rows_with(self._keys(RecordIndex(cleaned)))
        sharing = self._by_identifier.rows_with(_identifier_keys(cleaned), MOST_HOLDERS)
        return distinct(np.concatenate([linked, blocked, sharing]))

    def index_of(self, few: Records) -> RecordIndex:
        """Indexes a few records, whose values occur as often as among all and once more."""
        counts = {}
        for name, (known, holders) in self._counts.items():
            wanted = hashes(few.values[name].flatten())
            at = np.searchsorted(known, wanted).clip(max=len(known) - 1)
            counts[name] = holders[at] * (known[at] == wanted) + 1
        return RecordIndex(few, self._statistics, counts)

    def _keys(self, index: RecordIndex) -> Entries:
        terms = {term for clause in self._clauses for term in clause.keys}
        hashed = {term: hashed_term(index, term) for term in terms}
        return Entries.of_each(
            reduce(chained, map(hashed.__getitem__, x.keys)) for x in self._clauses
        )

    def _rule_keys(self, usable: Records, cleaned: Records) -> Entries:
        data = ByAttribute.of_usable(replace(usable, schema=self._usable.schema), cleaned)
        return rule_keys(self._conditions, data, portable=True)


def _in_order(keys: Ints, values: Ints) -> tuple[Ints, Ints]:
    order = np.argsort(keys)
    return keys[order], values[order]
