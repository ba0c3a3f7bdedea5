"""Numbers clusters in parts, and hands earlier entity ids on to them.

Clusters contend for an id only if their records held it. So those that earlier ids connect are
brought together, and each part then goes as all the records would.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask, distinct, ranks
from mastering.engine.core.hashes import hashes
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.values import as_mask, gather
from mastering.engine.identity.entity_ids import (
    Succession,
    are_as_before,
    handed_on,
    minted_ids,
    succession,
)
from mastering.engine.rules.names import Field
from mastering.engine.spread.components import ALONE, roots
from mastering.engine.spread.equality import equal_records
from mastering.engine.spread.parts import Letters, Parts, by_lot
from mastering.engine.spread.spread_records import Homes, SpreadRecords

_Columns = dict[str, pa.Array]
_EARLIER = ("claimed", "before")


class Numbering:
    """Clusters are numbered from 1, in the order of their first records."""

    def __init__(
        self, first_of: Parts[Ints], homes: Homes, only: Parts[Mask] | None = None
    ) -> None:
        """`only` tells whether each record's cluster counts. The others' numbers mean nothing."""
        self.first_of, self._homes = first_of, homes
        is_first = first_of.numbered(lambda home, own: own == homes.rows_of(home))
        self._is_first = is_first.join(only, np.logical_and) if only else is_first
        self.before = np.cumsum([0, *self._is_first.map(np.count_nonzero).collect()])
        """How many clusters start before each home."""

    @property
    def count(self) -> int:
        return int(self.before[-1])

    def of_records(self) -> Parts[Ints]:
        before = self.before
        numbers = self._is_first.numbered(lambda home, own: before[home] + np.cumsum(own))
        answers = self._homes.ask(numbers, self.first_of.map(distinct), lambda own, at: own[at])
        return answers.join(self.first_of, lambda found, own: np.concatenate(found)[ranks(own)])


def ids_in(records: SpreadRecords, clusters: Parts[pa.Table]) -> Parts[pa.Array]:
    """The id that each record has in a table of clusters, or null."""
    homes = records.homes

    def by_name(sources: pa.Array, ids: pa.Array, values: pa.Array) -> Letters[pa.Table]:
        names = pc.binary_join_element_wise(sources, ids, "\0")
        table = pa.table({"name": names, "value": values})
        return ((place, table.take(at)) for place, at in by_lot(hashes(names), homes.count))

    def found(ours: list[pa.Table], theirs: list[pa.Table]) -> Letters[pa.Table]:
        if not ours:
            return []
        asked, none = pa.concat_tables(ours), pa.nulls(0, pa.string())
        known = pa.concat_tables([pa.table({"name": none, "value": none}), *theirs])
        ids = known["value"].take(pc.index_in(asked["name"], known["name"]))
        return _to_homes(homes, asked["value"].to_numpy(), ids)

    ours = records.parts.map(lambda x: by_name(x.records.sources, x.records.ids, pa.array(x.rows)))
    theirs = clusters.map(lambda own: by_name(*(each.combine_chunks() for each in own.columns)))
    answers = ours.delivered(homes.count).join(theirs.delivered(homes.count), found)
    return answers.delivered(homes.count).map(_in_order).kept()


class Handover:
    """Each part of the arguments has an entry for each record of a home."""

    def __init__(
        self, homes: Homes, first_of: Parts[Ints], claimed: Parts[pa.Array], before: Parts[pa.Array]
    ) -> None:
        """The ids in `claimed` have their say ahead of those that the records had `before`."""
        self._homes, self._first_of = homes, first_of
        self._earlier = claimed.join(before, lambda *ids: dict(zip(_EARLIER, ids, strict=True)))
        either = frozenset(Field(name, is_column=False) for name in _EARLIER)
        values = self._earlier.map(lambda own: partial(_as_values, own))
        within = first_of.numbered(lambda home, own: _to_firsts(homes.rows_of(home), own))
        root_of = roots(equal_records(values, homes, [(either,)]).followed_by(within), homes)
        self._root_of = root_of.join(first_of, lambda root, own: np.where(root == ALONE, own, root))
        self._contending = self._together(self._earlier).kept()

    @property
    def is_as_before(self) -> bool:
        same = self._contending.map(lambda own: are_as_before(_clusters(own), own["before"]))
        return all(same.collect())

    def ids(self, minted: int, *, heeding_claims: bool) -> tuple[Parts[pa.Array], int]:
        """Each record's, and the highest number minted so far."""
        homes, says = self._homes, _EARLIER if heeding_claims else _EARLIER[1:]

        def inherited(own: _Columns) -> Letters[pa.Table]:
            ids = handed_on(_clusters(own), [own[name] for name in says])
            return _to_homes(homes, own["row"].to_numpy(), ids.take(_clusters(own)))

        ids = self._contending.map(inherited).delivered(homes.count).map(_in_order).kept()
        fresh = Numbering(self._first_of, homes, ids.map(lambda own: as_mask(own.is_null())))
        new = fresh.of_records().map(lambda numbers: minted_ids(minted + numbers))
        return ids.join(new, pc.coalesce).kept(), minted + fresh.count

    def successions(self, ids: Parts[pa.Array]) -> Iterator[Succession]:
        both = self._together(self._earlier.join(ids, lambda own, after: own | {"after": after}))
        return both.map(lambda own: succession(own["before"], own["after"])).stream()

    def _together(self, columns: Parts[_Columns]) -> Parts[_Columns]:
        homes = self._homes

        def letters(home: int, given: tuple[tuple[_Columns, Ints], Ints]) -> Letters[pa.Table]:
            (own, first_of), root_of = given
            table = pa.table({"row": homes.rows_of(home), "first": first_of, **own})
            places = [(home, np.empty(0, int)), *by_lot(root_of, homes.count)]
            return ((place, table.take(at)) for place, at in places)

        def joined(tables: list[pa.Table]) -> _Columns:
            table = pa.concat_tables(tables)
            return {name: table[name].combine_chunks() for name in table.column_names}

        sent = columns.beside(self._first_of).beside(self._root_of).numbered(letters)
        return sent.delivered(homes.count).map(joined)


def _clusters(own: _Columns) -> Ints:
    return ranks(own["first"].to_numpy())


def _as_values(earlier: _Columns, field: Field) -> pa.ListArray:
    ids = earlier[field.name]
    return gather(np.arange(len(ids)), ids, len(ids))


def _to_firsts(rows: Ints, first_of: Ints) -> Pairs:
    return Pairs.of(first_of[first_of != rows], rows[first_of != rows])


def _to_homes(homes: Homes, rows: Ints, ids: pa.Array) -> Letters[pa.Table]:
    table = pa.table({"row": rows, "id": ids})
    return ((home, table.take(at)) for home, at in homes.of(rows))


def _in_order(letters: list[pa.Table]) -> pa.Array:
    return pa.concat_tables(letters).sort_by("row")["id"].combine_chunks()
