"""Leaves out a row of units under the header and a row of totals at the end, each with a note.

A company can be called Total, so a word is never enough: the column's numbers must bear it out.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.errors import quoted
from mastering.engine.reading.findings import WORKBOOKS, Findings, Format
from mastering.engine.reading.header import SAMPLED_ROWS
from mastering.engine.reading.table import TextTable

TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|totaal|totale|итого):?", re.IGNORECASE)

_UNIT = re.compile(
    r"[(\[]?(in )?([%#$€£¥-]|usd|eur|gbp|chf|cad|aud|jpy|[kmc]?[gml][2²3³]?|lbs?|oz|ft|mi|°[cf]"
    r"|years?|yrs|months|days|hours|h|min|s|pcs|units?|count|text|number|date"
    r"|(yy(yy)?|mm|dd)([-/.](yy(yy)?|mm|dd)){0,2})[)\]]?",
    re.IGNORECASE,
)
_NUMBER = r"^[$€£]? ?-?\d[\d ,.']{0,24}[$€£]?$"
_NUMBER_OR_DATE = r"^[^\pL]*\d[^\pL]*$"
_FEWEST_SUMMED = 2


def without_summary_rows(table: TextTable, findings: Findings) -> TextTable:
    return next(pieces_without_summary_rows(lambda _: iter([table]), findings))


def pieces_without_summary_rows(
    read: Callable[[Findings], Iterator[TextTable]], findings: Findings
) -> Iterator[TextTable]:
    """Reads a file's pieces, and a second time if there is a row of totals to check."""
    pieces = read(findings)
    last = next(pieces)
    if findings.format not in (Format.CSV, *WORKBOOKS):
        yield from chain([last], pieces)
        return
    last = _without_units(last, findings)
    for piece in (each for each in pieces if len(each.values)):
        yield last
        last = piece
    yield _without_totals(last, lambda: read(Findings(findings.options)), findings)


def _without_units(table: TextTable, findings: Findings) -> TextTable:
    cells, below = _cells(table, 0), table.values.slice(1, SAMPLED_ROWS)
    if not all(map(_UNIT.fullmatch, cells.values())):
        return table
    is_only_dashes = {*cells.values()} == {"-"}
    if not is_only_dashes and not any(
        cell != "-" and pc.all(pc.match_substring_regex(below[name], _NUMBER_OR_DATE)).as_py()
        for name, cell in cells.items()
    ):
        return table
    _note(table, 0, "units", findings)
    return replace(table, values=table.values.slice(1), lines=table.lines[1:])


def _without_totals(
    last: TextTable, read_again: Callable[[], Iterator[TextTable]], findings: Findings
) -> TextTable:
    at = len(last.values) - 1
    cells = _cells(last, at)
    if not TOTAL.fullmatch(next(iter(cells.values()), "")):
        return last
    totals = {name: _numbers(last.values[name].slice(at)).to_pylist() for name in [*cells][1:]}
    if not totals or not all(totals.values()):
        return last
    sums, counts = dict.fromkeys(totals, 0.0), Counter[str]()
    for piece in read_again():
        for name in totals.keys() & piece.values.column_names:
            numbers = _numbers(piece.values[name].filter(piece.lines < last.lines[at]))
            sums[name] += pc.sum(numbers).as_py() or 0
            counts[name] += len(numbers)
    if not any(_is_total(total, sums[name], counts[name]) for name, [total] in totals.items()):
        return last
    _note(last, at, "totals", findings)
    return replace(last, values=last.values.slice(0, at), lines=last.lines[:at])


def _is_total(number: float, sum_above: float, count_above: int) -> bool:
    is_next_number = number == count_above + 1  # rows numbered 1, 2 and 3 have no total
    is_sum = math.isclose(sum_above, number, rel_tol=1e-12, abs_tol=0.006)
    return is_sum and count_above >= _FEWEST_SUMMED and number != 0 and not is_next_number


def _cells(table: TextTable, at: int) -> dict[str, str]:
    rows = table.values.slice(max(at, 0), 1).to_pylist()
    return {name: cell for row in rows for name, cell in row.items() if cell}


def _numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Reads a column's numbers.

    A last point or comma is the decimal mark, unless exactly three digits follow a comma.
    """
    texts = column.filter(pc.match_substring_regex(column, _NUMBER))
    texts = pc.replace_substring_regex(texts, r"(?:\.(\d+)|,(\d\d?))\D*$", r"_\1\2")
    texts = pc.replace_substring_regex(texts, r"[^\d_-]", "")
    return pc.replace_substring(texts, "_", ".").cast(pa.float64())


def _note(table: TextTable, at: int, content: str, findings: Findings) -> None:
    cells = quoted(", ".join(_cells(table, at).values()), 200)
    where = f"{findings.unit} {table.lines[at]:,}"
    findings.notes.append(f"Skipped {where}, a row of {content} and not a record: {cells}.")
