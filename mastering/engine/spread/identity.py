"""Numbers clusters in parts, and hands earlier entity ids on to them.

Clusters contend for an id only if their records held it. So those that earlier ids connect are
brought together, and each part then goes as all the records would.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask, distinct, ranks
from mastering.engine.core.hashes import hashes
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.values import as_mask, gather
from mastering.engine.identity.entity_ids import claimed, handed_on, minted_ids
from mastering.engine.rules.names import Field
from mastering.engine.spread.components import ALONE, roots
from mastering.engine.spread.equality import equal_records
from mastering.engine.spread.parts import Letters, Parts, by_lot
from mastering.engine.spread.spread_records import Homes, SpreadRecords

_Columns = dict[str, pa.Array]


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


def ids_in(records: SpreadRecords, clusters: Parts[pa.Table], kind: pa.DataType) -> Parts[pa.Array]:
    """What each record has in the last column of a table of clusters, which is of that kind."""
    homes = records.homes

    def by_name(sources: pa.Array, ids: pa.Array, values: pa.Array) -> Letters[pa.Table]:
        names = pc.binary_join_element_wise(sources, ids, "\0")
        table = pa.table({"name": names, "value": values})
        return ((place, table.take(at)) for place, at in by_lot(hashes(names), homes.count))

    def found(ours: list[pa.Table], theirs: list[pa.Table]) -> Letters[pa.Table]:
        if not ours:
            return []
        none = pa.schema({"name": pa.string(), "value": kind}).empty_table()
        asked, known = pa.concat_tables(ours), pa.concat_tables([none, *theirs])
        ids = known["value"].take(pc.index_in(asked["name"], known["name"]))
        return _to_homes(homes, asked["value"].to_numpy(), ids)

    ours = records.parts.map(lambda x: by_name(x.records.sources, x.records.ids, pa.array(x.rows)))
    theirs = clusters.map(lambda own: by_name(*(each.combine_chunks() for each in own.columns)))
    answers = ours.delivered(homes.count).join(theirs.delivered(homes.count), found)
    return answers.delivered(homes.count).map(_in_order).kept()


def assign_ids_in_parts(
    homes: Homes, first_of: Parts[Ints], claims: Sequence[Parts[pa.Array]], minted: int
) -> tuple[Parts[pa.Array], int]:
    """As `assign_ids`, but with an id for each record."""
    names = [f"claim {place}" for place in range(len(claims))]
    columns: Parts[_Columns] = first_of.map(lambda own: {"first": pa.array(own)})
    for name, claim in zip(names, claims, strict=True):
        columns = columns.join(claim, partial(_with_column, name))

    def inherited(own: _Columns) -> Letters[pa.Table]:
        cluster_of = ranks(own["first"].to_numpy())
        ids = handed_on(cluster_of, [own[name] for name in names])
        return _to_homes(homes, own["row"].to_numpy(), ids.take(cluster_of))

    either = frozenset(Field(name, is_column=False) for name in names)
    values = columns.map(lambda own: partial(_as_values, own))
    within = first_of.numbered(lambda home, own: _to_firsts(homes.rows_of(home), own))
    root_of = roots(equal_records(values, homes, [(either,)]).followed_by(within), homes)
    root_of = root_of.join(first_of, lambda root, own: np.where(root == ALONE, own, root))
    contending = _together(homes, columns, root_of)
    ids = contending.map(inherited).delivered(homes.count).map(_in_order).kept()
    fresh = Numbering(first_of, homes, ids.map(lambda own: as_mask(own.is_null())))
    new = fresh.of_records().map(lambda numbers: minted_ids(minted + numbers))
    return ids.join(new, pc.coalesce).kept(), minted + fresh.count


def _together(homes: Homes, columns: Parts[_Columns], root_of: Parts[Ints]) -> Parts[_Columns]:
    def letters(home: int, given: tuple[_Columns, Ints]) -> Letters[pa.Table]:
        table = pa.table({"row": homes.rows_of(home), **given[0]})
        places = [(home, np.empty(0, int)), *by_lot(given[1], homes.count)]
        return ((place, table.take(at)) for place, at in places)

    def joined(tables: list[pa.Table]) -> _Columns:
        table = pa.concat_tables(tables)
        return {name: table[name].combine_chunks() for name in table.column_names}

    return columns.beside(root_of).numbered(letters).delivered(homes.count).map(joined)


def _with_column(name: str, columns: _Columns, values: pa.Array) -> _Columns:
    return columns | {name: values}


def _as_values(claims: _Columns, field: Field) -> pa.ListArray:
    claim = claims[field.name]
    return gather(*claimed(claim), len(claim))


def _to_firsts(rows: Ints, first_of: Ints) -> Pairs:
    return Pairs.of(first_of[first_of != rows], rows[first_of != rows])


def _to_homes(homes: Homes, rows: Ints, ids: pa.Array) -> Letters[pa.Table]:
    table = pa.table({"row": rows, "id": ids})
    return ((home, table.take(at)) for home, at in homes.of(rows))


def _in_order(letters: list[pa.Table]) -> pa.Array:
    return pa.concat_tables(letters).sort_by("row")["id"].combine_chunks()
