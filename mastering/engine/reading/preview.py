"""Shows how a file would be read, from its first rows."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow.compute as pc

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits
from mastering.engine.reading.files import read_table
from mastering.engine.reading.findings import Findings, Format
from mastering.engine.reading.ids import find_id_faults
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import about_ragged, check_rows, settle_id_column
from mastering.engine.reading.summary_rows import without_summary_rows
from mastering.engine.reading.table import TextTable

_SHOWN_ROWS = 10
_FOUND_OUT = ReadOptions()
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uid|uuid|guid|key|pk))$|[a-z](Id|ID)$|^(?i:id[\W_])")


@dataclass(frozen=True)
class Preview:
    format: Format
    options: ReadOptions
    """These are the options as they were used, with what was found out filled in."""
    sheets: list[str]
    columns: list[str]
    rows: list[list[str | None]]
    first_lines: list[str]
    """These are the file's lines or the sheet's rows, from the first, empty ones too."""
    suggested_id_column: str
    problems: list[str]
    notes: list[str]
    error: str
    """Says why the file cannot be read with these options. The other fields hold what is known."""


def preview_source(path: Path, options: ReadOptions = _FOUND_OUT) -> Preview:
    findings = Findings(options, is_sample=True)
    table, id_problems, error = None, [], ""
    try:
        table = without_summary_rows(read_table(path, findings), findings)
        check_rows(table, findings)
        if options.id_column:
            id_problems = _id_problems(table, findings)
    except InputError as refusal:
        error = str(refusal)
    shown = table.values.slice(0, _SHOWN_ROWS).to_pylist() if table else []
    ragged = [about_ragged(findings.ragged, findings.unit)] if findings.ragged else []
    return Preview(
        format=findings.format,
        options=findings.options,
        sheets=findings.sheets,
        columns=table.values.column_names if table else [],
        rows=[list(row.values()) for row in shown],
        first_lines=findings.first_lines,
        suggested_id_column=likely_id_column(table) if table and shown else "",
        problems=ragged + id_problems,
        notes=findings.notes,
        error=error,
    )


def _id_problems(table: TextTable, findings: Findings) -> list[str]:
    faults = find_id_faults(table, settle_id_column(table, findings), findings.unit)
    repeats = [faults.about_repeats()] if len(faults.repeats) else []
    return repeats + ([faults.about_missing()] if len(faults.missing) else [])


def likely_id_column(table: TextTable) -> str:
    values = table.values
    fitting: list[str] = [
        name
        for name in values.column_names
        if _ID_NAME.search(name)
        and values.num_columns > 1
        and pc.count_distinct(values[name]).as_py() == len(values)
        and pc.max(pc.utf8_length(values[name])).as_py() <= limits.MAX_ID_CHARACTERS
    ]
    return min(fitting, key=lambda name: name.casefold() != "id", default="")
