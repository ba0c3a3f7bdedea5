"""Makes the load-back files of one source: what to change, and what it was before."""

from collections.abc import Collection, Iterator
from enum import Enum, auto
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask, places_within
from mastering.engine.core.own_columns import giving_way
from mastering.engine.core.schema import Schema
from mastering.engine.core.values import as_mask
from mastering.engine.load_back.sources import Heading, OutcomeRows, Selection
from mastering.engine.load_back.survivors import new_value_column
from mastering.engine.survivorship.entities import beside
from mastering.engine.survivorship.flags import FLAG_RULES

EMPTY = "[empty]"
"""An empty cell leaves a value as it is, so this stands for no value."""
_LIKE_EMPTY = r"^\[+empty\]+$"
_NO_TEXT = pa.scalar(None, pa.string())


class Spread(Enum):
    """Says which of a survivor's rows take its new value, where several rows share its id."""

    FIRST_ROW = auto()
    EVERY_ROW = auto()
    FIRST_ROW_ALONE = auto()
    """The other rows are emptied, or they would be counted again."""
    NO_ROW = auto()
    """All are emptied, since another column takes the total."""

    def over_rows(self, values: pa.Array, places: Ints) -> pa.Array:
        """Spreads each record's value over its rows, which `places` count from 0."""
        emptied = pc.if_else(values.is_valid(), "", _NO_TEXT)
        first, later = {
            Spread.FIRST_ROW: (values, _NO_TEXT),
            Spread.EVERY_ROW: (values, values),
            Spread.FIRST_ROW_ALONE: (values, emptied),
            Spread.NO_ROW: (emptied, emptied),
        }[self]
        return pc.if_else(places == 0, first, later)


Target = tuple[str, str, Spread]
"""A target is a column that may change, its attribute, and the rows that take a new value."""


def targets_in(schema: Schema, source: str, summed: Collection[str]) -> Iterator[Target]:
    """Yields the columns that may change.

    Those that feed one attribute together stay, since no value can be traced to one of them.

    Flags and totals must not be lost, so they are the exception.
    """
    (feeds,) = (each.feeds for each in schema.sources if each.name == source)
    for attribute, feed in feeds.items():
        for place, column in enumerate(feed.columns):
            if attribute in summed:
                yield column, attribute, Spread.NO_ROW if place else Spread.FIRST_ROW_ALONE
            elif schema.tag_of(attribute) in FLAG_RULES:
                yield column, attribute, Spread.EVERY_ROW
            elif len(feed.columns) == 1:
                yield column, attribute, Spread.FIRST_ROW


def retired_records(heading: Heading, rows: OutcomeRows) -> Selection:
    is_listed = _is_retired(heading, rows) & (places_within(rows.record_of) == 0)
    outcomes = {name: rows.outcome(name) for name in ("survivor_id", "entity_id")}
    ids = giving_way({heading.id_column: rows.cells[heading.id_column]}, outcomes)
    return _only(is_listed, beside(ids, outcomes))


def retired_rows(heading: Heading, rows: OutcomeRows) -> Selection:
    return _only(_is_retired(heading, rows), pa.table(rows.cells))


def changed_values(
    targets: Collection[Target], heading: Heading, rows: OutcomeRows, *, old: bool
) -> Selection:
    """Gives the survivors' rows that change, with the new or old values of the cells that do."""
    places, nothing = places_within(rows.record_of), pa.nulls(len(rows.record_of), pa.string())
    cells = dict.fromkeys(heading.columns, nothing)
    for column, attribute, spread in targets:
        before = rows.cells[column].fill_null("")
        after = spread.over_rows(rows.outcome(new_value_column(attribute)), places)
        cells[column] = pc.if_else(pc.not_equal(before, after), before if old else after, _NO_TEXT)
    changes = as_mask(reduce(pc.or_, (each.is_valid() for each in cells.values())))
    cells = {name: _marked(each.filter(changes)) for name, each in cells.items()}
    cells[heading.id_column] = rows.cells[heading.id_column].filter(changes)
    numbers = {"row_of_id": pa.array(places[changes] + 1)} if heading.is_combined else {}
    return np.flatnonzero(changes), beside(cells, numbers)


def _marked(values: pa.Array) -> pa.Array:
    """Writes an empty value as `EMPTY`. One that really reads so gets another pair of brackets."""
    escaped = pc.replace_substring_regex(values, _LIKE_EMPTY, r"[\0]")
    return pc.if_else(pc.equal(values, ""), EMPTY, escaped)


def _is_retired(heading: Heading, rows: OutcomeRows) -> Mask:
    return as_mask(pc.not_equal(rows.cells[heading.id_column], rows.outcome("survivor_id")))


def _only(is_kept: Mask, table: pa.Table) -> Selection:
    return np.flatnonzero(is_kept), table.filter(is_kept)
