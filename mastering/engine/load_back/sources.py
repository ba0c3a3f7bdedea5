"""Gives a source's rows under its own headers, each beside what the run made of its record."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import tables_in_order
from mastering.engine.core.arrays import Ints
from mastering.engine.core.own_columns import giving_way
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.reading.options import ReadOptions, RepeatedIds
from mastering.engine.reading.sources import Reading
from mastering.engine.reading.stage import Tables
from mastering.engine.survivorship.entities import beside


class Heading(NamedTuple):
    source: str
    columns: list[str]
    """These are in the file's order, with the id column if there is one."""
    id_column: str
    is_combined: bool
    """Tells whether several rows may share an id."""
    lacks_rows: bool
    """Tells whether rows were set aside that have the id of one that was read."""

    @classmethod
    def of(
        cls,
        source: str,
        columns: Sequence[str],
        header: Sequence[str],
        options: ReadOptions,
        *,
        lacks_rows: bool,
    ) -> Self:
        """Describes a source's header.

        `columns` are those that were read as values, and `header` all that the file had.
        """
        names, id_column = [*columns], options.id_column
        if id_column:
            before = header[: header.index(id_column)] if id_column in header else ()
            names.insert(len({*before} & {*names}), id_column)
        return cls(
            source, names, id_column, options.repeated_ids is RepeatedIds.COMBINE, lacks_rows
        )

    @classmethod
    def of_reading(cls, source: str, reading: Reading) -> Self:
        columns = reading.table.values.column_names
        lacks_rows = any(x.repeats_an_id for x in reading.set_aside)
        return cls.of(source, columns, reading.header, reading.options, lacks_rows=lacks_rows)

    def cells_of(self, table: SourceTable) -> dict[str, pa.Array]:
        """Gives a table's cells by column. A partition's table with no rows may lack columns."""
        return {
            name: table.values[name] if len(table) and name != self.id_column else table.ids
            for name in self.columns
        }


class OutcomeRows(NamedTuple):
    """Holds some of a source's rows."""

    cells: dict[str, pa.Array]
    """The keys are the columns of its heading."""
    record_of: Ints
    outcomes: pa.Table
    """It has a row for each record."""

    def outcome(self, name: str) -> pa.Array:
        """Gives one column of the outcomes, for each of the source's rows."""
        return self.outcomes[name].combine_chunks().take(self.record_of)


Selection = tuple[Ints, pa.Table]
"""A selection has the positions of some rows, and a table with a row for each."""


def map_rows(
    work: Callable[[Heading, OutcomeRows], Selection],
    heading: Heading,
    tables: Partitions[Tables],
    records: Dataset[Records],
    outcomes: Dataset[pa.Table],
) -> Partitions[pa.Table]:
    """Makes a table of one source's rows, in the order of its file."""

    def selected(held: Tables, own: Records, outcome: pa.Table) -> Selection:
        table = held[heading.source]
        positions, made = work(heading, _rows_of(heading, table, own, outcome))
        return positions if table.lines is None else table.lines[positions], made

    return tables_in_order(zip_with(selected, tables, records.partitions, outcomes.partitions))


def with_outcomes(heading: Heading, rows: OutcomeRows) -> Selection:
    """Gives every row, and after its own columns those of its record's outcome."""
    outcomes = {name: rows.outcome(name) for name in rows.outcomes.column_names}
    return np.arange(len(rows.record_of)), beside(giving_way(rows.cells, outcomes), outcomes)


def _rows_of(
    heading: Heading, table: SourceTable, records: Records, outcomes: pa.Table
) -> OutcomeRows:
    own = records.rows_in(heading.source)
    record_of = pc.index_in(table.ids, records.ids[own]).to_numpy()
    return OutcomeRows(heading.cells_of(table), record_of, outcomes[own])
