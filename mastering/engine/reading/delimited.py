"""Reads a CSV file, or one like it, into text columns. No row is dropped or repaired unseen."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

import charset_normalizer
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.reading import limits
from mastering.engine.reading.layout import Row, find_layout, split_rows

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BATCH_ROWS = 20_000


@dataclass(frozen=True)
class TextTable:
    values: pa.Table
    lines: list[int]
    """The line of the file on which each row starts, for messages."""

    def column_called(self, name: str) -> str:
        """The column of this name, in any letter case."""
        names: list[str] = self.values.column_names
        alike = [each for each in names if each.casefold() == name.strip().casefold()]
        if not alike:
            listed = ", ".join(quoted(each, 30) for each in names[:12])
            more = ", and more" if len(names) > 12 else ""
            raise InputError(f"There is no column {quoted(name)}. The columns are {listed}{more}.")
        return name if name in alike else alike[0]


def read_delimited(path: Path, progress: Progress = unwatched) -> TextTable:
    progress("Reading the file", 0)
    lines = _text_lines(path)
    layout = find_layout(lines)
    rows = (row for row in split_rows(lines, layout.separator) if row[0] >= layout.header_line)
    header = next(rows, None)
    if header is None:
        raise InputError("The file is empty: it has no header and no rows.")
    titles = _titles(header[1])
    batches: list[pa.Table] = []
    starts: list[int] = []
    while batch := list(islice(_checked(rows, len(titles)), _BATCH_ROWS)):
        batches.append(_as_table([cells for _, cells in batch], len(titles)))
        starts.extend(line for line, _ in batch)
        progress("Reading the file", starts[-1] / len(lines))
    table = pa.concat_tables(batches or [_as_table([], len(titles))])
    return TextTable(_named(table, titles), starts)


def _text_lines(path: Path) -> list[str]:
    limits.check_file_size(path.stat().st_size)
    text = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=10).best()
    if text is None or "\0" in str(text):
        raise InputError(
            "The file is not a table of text: it may be a workbook, an archive or a picture. "
            "Save the data as CSV in UTF-8."
        )
    return io.StringIO(str(text), newline=None).readlines()


def _titles(header: list[str]) -> list[str]:
    if len(header) > limits.MAX_COLUMNS:
        raise InputError(
            f"The file has {len(header):,} columns, and the limit is {limits.MAX_COLUMNS}."
        )
    if max(map(len, header)) > limits.MAX_HEADER_CHARACTERS:
        raise InputError(
            "The file is not a table with a header: a column's name has more than "
            f"{limits.MAX_HEADER_CHARACTERS} characters."
        )
    return [" ".join(title.split()) for title in header]


def _checked(rows: Iterator[Row], width: int) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise InputError(
                f"The file is not a regular table: line {line:,} has {len(cells):,} "
                f"value{'s' * (len(cells) != 1)} and the header has {width:,}. Give every row a "
                'value for each column, and put double quotes (") around one that holds the '
                "separator."
            )
        yield line, cells


def _as_table(rows: list[list[str]], width: int) -> pa.Table:
    cells = list(islice(zip_longest(*rows), width)) or [()] * width
    trimmed = [pc.utf8_trim_whitespace(pa.array(column, pa.string())) for column in cells]
    columns = [pc.if_else(pc.equal(column, ""), None, column) for column in trimmed]
    return pa.table(columns, names=[str(n) for n in range(width)])


def _named(table: pa.Table, titles: list[str]) -> pa.Table:
    """Give every column its own name, and leave out those with neither a title nor a value."""
    columns: dict[str, pa.ChunkedArray] = {}
    for number, (title, column) in enumerate(zip(titles, table.columns, strict=True), 1):
        if title or column.null_count < len(column):
            name = title or f"column {number}"
            while name in columns:
                name = f"{name} (column {number})"
            columns[name] = column
    return pa.table(columns)
