"""Reads a source. Each row of the file becomes a record, is set aside, or is named in a note."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from mastering.engine.core.errors import EmptyFileError, InputError, quoted
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import SourceTable
from mastering.engine.reading.files import Origin, read_table
from mastering.engine.reading.findings import Findings, Format, SetAside, counted, listed
from mastering.engine.reading.ids import find_id_faults
from mastering.engine.reading.options import OptionError, RaggedRows, ReadOptions, RepeatedIds
from mastering.engine.reading.summary_rows import TOTAL, without_summary_rows
from mastering.engine.reading.table import TextTable

_FOUND_OUT = ReadOptions()


@dataclass(frozen=True)
class Reading:
    table: SourceTable
    set_aside: list[SetAside]
    options: ReadOptions
    """These are the options as they were used, with what was found out filled in."""
    format: Format
    notes: list[str]
    header: list[str] = field(default_factory=list)
    """These names stand over the cells of the rows that were set aside."""


def read_source(
    origin: Origin, options: ReadOptions = _FOUND_OUT, progress: Progress = unwatched
) -> Reading:
    findings = Findings(options)
    return reading_of(read_rows(origin, findings, progress), findings)


def read_rows(origin: Origin, findings: Findings, progress: Progress) -> TextTable:
    table = read_table(origin, findings, progress)
    table = without_summary_rows(table, findings)
    refuse_ragged(findings)
    check_rows(table, findings)
    return table


def reading_of(table: TextTable, findings: Findings) -> Reading:
    has_ids = findings.options.id_column
    records, set_aside = with_ids(table, findings) if has_ids else (numbered(table), [])
    set_aside = sorted(findings.ragged + set_aside)
    return Reading(
        records, set_aside, findings.options, findings.format, findings.notes, table.header
    )


def refuse_ragged(findings: Findings) -> None:
    if findings.ragged and findings.options.ragged_rows is RaggedRows.REFUSE:
        is_csv = findings.format is Format.CSV
        check = "name the right separator, quote or header row, " * is_csv
        raise OptionError(
            f"{about_ragged(findings.ragged, findings.unit)} Correct the file, {check}or choose "
            "to set such rows aside.",
            *("separator", "quote", "header_row") * is_csv,
            "ragged_rows",
        )


def numbered(table: TextTable, first: int = 1) -> SourceTable:
    numbers = np.arange(first, first + len(table.values))
    return SourceTable(pa.array(numbers).cast(pa.string()), table.values, numbers)


def set_aside_rows(
    set_aside: Sequence[SetAside], names: Sequence[str] = ()
) -> tuple[list[str], list[list[str]]]:
    """Lays out a CSV file's header and rows: line, reason, then the cells under `names`."""
    width = max([len(names), *(len(row.cells) for row in set_aside)])
    header = ["line", "reason", *names, *(f"column {n + 1}" for n in range(len(names), width))]
    return header, [[str(row.line), row.reason, *row.cells] for row in set_aside]


def about_ragged(ragged: Sequence[SetAside], unit: str = "line") -> str:
    first = f"{unit.capitalize()} {ragged[0].line} {ragged[0].reason}."
    if len(ragged) == 1:
        return f"1 row is ragged. {first}"
    return f"{len(ragged):,} rows are ragged: {listed(unit, [row.line for row in ragged])}. {first}"


def check_rows(table: TextTable, findings: Findings) -> None:
    if not len(table.values):
        if findings.ragged:
            raise InputError(f"No row can be read. {about_ragged(findings.ragged, findings.unit)}")
        raise EmptyFileError(
            "The file has no rows: there is at most a header, and nothing under it."
        )
    last = (column[-1].as_py() for column in table.values.columns)
    if TOTAL.fullmatch(word := next(filter(None, last), "")):
        findings.notes.append(
            f"The last row starts with {quoted(word)}, and was read as a record. "
            "If it is a row of totals, delete it from the file."
        )


def settle_id_column(table: TextTable, findings: Findings) -> str:
    try:
        column = table.column_called(findings.options.id_column)
    except InputError as error:
        # The cause is often in the notes: the wrong sheet, separator or header row.
        raise InputError(" ".join([str(error), *findings.notes])) from error
    if table.values.num_columns == 1:
        raise InputError(f"The file has only its id column, {quoted(column)}: nothing to compare.")
    findings.settle(id_column=column)
    return column


def with_ids(table: TextTable, findings: Findings) -> tuple[SourceTable, list[SetAside]]:
    column, choice = settle_id_column(table, findings), findings.options.repeated_ids
    faults = find_id_faults(table, column, findings.unit)
    if 0 < len(faults.missing) == len(table.values):
        raise OptionError(f"The id column {quoted(column)} is empty in every row.", "id_column")
    if choice is RepeatedIds.REFUSE and len(faults.repeats):
        raise OptionError(
            f"{faults.about_repeats()} Give each row its own id, or choose to set such rows aside "
            "or to combine them into one record.",
            "repeated_ids",
        )
    if choice is RepeatedIds.REFUSE and len(faults.missing):
        raise OptionError(
            f"{faults.about_missing()} Give each row an id, or choose to set aside the rows whose "
            "id is missing or repeated.",
            "repeated_ids",
        )
    combine = choice is RepeatedIds.COMBINE
    if combine and len(faults.repeats):
        rows = counted(len(faults.repeats), "row")
        findings.notes.append(f"Combined {rows} with an earlier row of the same id.")
    values, lines = table.values, table.lines
    if set_aside := faults.set_aside(with_repeats=not combine):
        is_kept = ~np.isin(lines, [row.line for row in set_aside])
        values, lines = values.filter(is_kept), lines[is_kept]
    ids = values[column].combine_chunks()
    return SourceTable(ids, values.drop_columns([column]), lines), set_aside
