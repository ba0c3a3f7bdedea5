"""Finds how a delimited file is laid out: its separator, and the line of its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.reading.limits import MAX_CELL_CHARACTERS

SEPARATORS = ",;\t|"
_UNUSUAL_SEPARATORS = "%^~:#!"
_SAMPLED_ROWS = 200
_LONGEST_PREAMBLE = 10
_DOCUMENT_START = re.compile(r'\s*(<[?!a-zA-Z]|\{\s*"|\[\s*[{\[]|%PDF|\{\\rtf)')

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


@dataclass(frozen=True)
class Layout:
    separator: str
    header_line: int
    width: int
    regularity: float
    """The share of the sampled rows that have the usual number of cells."""


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Every row that holds something."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"Line {start:,} has a value of more than {MAX_CELL_CHARACTERS:,} characters, "
                "or a quote that is never closed."
            ) from error
        raise InputError(
            f"Line {start:,} has a quote that is not closed at the end of its value. "
            'Inside a quoted value, write a quote twice ("").'
        ) from error


def find_layout(lines: list[str]) -> Layout:
    if _DOCUMENT_START.match("".join(lines[:5])):
        raise InputError(
            "The file is not a table: it looks like a document, a web page or JSON. "
            "Save the data as CSV."
        )
    layouts = [layout for each in SEPARATORS if (layout := _layout_with(lines, each))]
    best = max(layouts, key=lambda layout: (layout.regularity, layout.width), default=None)
    if best and best.regularity > 0.5:
        return best
    for separator in _UNUSUAL_SEPARATORS:
        layout = _layout_with(lines, separator)
        if layout and layout.header_line == 1 and layout.regularity > 0.9:
            raise InputError(
                f"The file seems to have {quoted(separator)} between its columns. "
                "Save it with commas, semicolons, tabs or pipes as the separator."
            )
    if best and best.header_line == 1:
        return best
    return Layout(",", header_line=1, width=1, regularity=1)


def _layout_with(lines: list[str], separator: str) -> Layout | None:
    rows: list[Row] = []
    # A wrong separator trips over quotes. The full read reports the faults of the right one.
    with suppress(InputError):
        rows.extend(islice(split_rows(lines, separator), _SAMPLED_ROWS))
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    if not widths:
        return None
    usual = max(widths, key=lambda width: (widths[width], width))
    at = _header_position(rows, usual)
    line, header = rows[at]
    if len(header) == 1:
        return None
    alike = sum(len(cells) in (usual, len(header)) for _, cells in rows[at:])
    # A few preamble lines are free, but a separator that only one late line holds is not one.
    return Layout(separator, line, len(header), alike / max(len(rows) - at, min(len(rows), 2)))


def _header_position(rows: list[Row], width: int) -> int:
    """Skip titles and notes: rows above the header that fill few of the table's columns."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows]
    needed = max(2, min(width, max(filled)) // 2 + 1)
    for at, count in enumerate(filled[:_LONGEST_PREAMBLE]):
        cells = rows[at][1]
        is_note = cells[0].startswith("# ") and len(cells) != width
        is_header_over_row_numbers = len(cells) == width == 2 and not cells[0]
        if (count >= needed and not is_note) or is_header_over_row_numbers:
            return at
    return 0
