"""Holds the two parsers of delimited text.

`split_rows` defines how a file is read. `split_columns` is several times quicker, and declines
any text on which the two could differ.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mastering.engine.core.arrays import Ints
from mastering.engine.reading import limits
from mastering.engine.reading.options import OptionError
from mastering.engine.reading.table import Row

_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str
    """It is empty when quotes are ordinary characters."""
    backslash_escapes: bool = False


class Misquoted(list[str]):
    """Stands for a row's cells, and holds the line on which a quote opens and ends no value."""


def split_rows(
    text: bytes, dialect: Dialect, first_line: int = 1, start: int = 0, *, is_cut: bool = False
) -> Iterator[Row]:
    """Yields every row from the byte `start`, empty ones too."""
    file = io.BytesIO(text)
    file.seek(start)
    reader = csv.reader(
        map(bytes.decode, file),
        delimiter=dialect.separator,
        quotechar=dialect.quote or None,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        escapechar="\\" if dialect.backslash_escapes else None,
        skipinitialspace=dialect.separator != " ",
        strict=True,
    )
    line = first_line
    while start < len(text):
        lines_before = reader.line_num
        try:
            yield line, next(reader)
            line += reader.line_num - lines_before
        except csv.Error as error:
            if "field limit" in str(error):
                raise OptionError(
                    f"Line {line:,} has a value of more than {limits.MAX_CELL_CHARACTERS:,} "
                    "characters, or a quote that is never closed.",
                    "quote",
                ) from error
            if is_cut and "end of data" in str(error):
                return
            # Start again at the next line, so that a stray quote swallows no other row.
            file.seek(start)
            raw = file.readline().decode().rstrip("\n")
            is_padded = not dialect.backslash_escapes and _is_only_padded(raw, dialect)
            lenient = csv.reader([raw], reader.dialect, strict=False)
            yield line, next(lenient) if is_padded else Misquoted([raw])
            line += 1
        start = file.tell()


def _is_only_padded(line: str, dialect: Dialect) -> bool:
    """Tells whether the line's only fault is spaces after a closing quote."""
    mark, quote = re.escape(dialect.separator), re.escape(dialect.quote)
    cell = f" *+(?:{quote}(?:[^{quote}]|{quote}{quote})*+{quote} *+|(?!{quote})[^{mark}]*+)"
    is_short = len(line) <= limits.MAX_CELL_CHARACTERS
    return is_short and bool(re.fullmatch(f"{cell}(?:{mark}{cell})*+", line))


def split_columns(
    text: bytes, dialect: Dialect, width: int, start: int = 0
) -> list[pa.ChunkedArray] | None:
    """Gives the columns if every row has `width` cells or none, and quotes enclose whole values."""
    if dialect.backslash_escapes or not (dialect.separator + dialect.quote).isascii():
        return None
    has_quotes = bool(dialect.quote) and text.find(dialect.quote.encode(), start) >= 0
    if has_quotes and not _quotes_enclose_values(memoryview(text)[start:], dialect):
        return None
    if text.startswith("\N{BYTE ORDER MARK}".encode(), start):  # which Arrow would drop
        return None
    if _line_feeds(memoryview(text)[start:]) * width > 4 * len(text):
        return None  # Arrow would fill each of the many empty lines, past any limit
    names = [str(n) for n in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)[start:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=has_quotes and dialect.quote,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def lines_before(text: bytes, columns: list[pa.ChunkedArray], start: int = 0) -> Ints:
    """Counts the lines above each row that `split_columns` gave."""
    heights = np.ones(len(columns[0]), np.int64)
    if _line_feeds(memoryview(text)[start:-1]) >= len(heights):  # some values hold line breaks
        for column in columns:
            heights += pc.count_substring(column, "\n").fill_null(0).to_numpy()
    return np.cumsum(heights) - heights


def _line_feeds(text: memoryview) -> int:
    """Counts line feeds, several times quicker than `bytes.count` and beside other threads."""
    data, starts = np.frombuffer(text, np.uint8), range(0, len(text), _BLOCK_BYTES)
    return sum(int(np.count_nonzero(data[x : x + _BLOCK_BYTES] == ord("\n"))) for x in starts)


def _quotes_enclose_values(text: memoryview, dialect: Dialect) -> bool:
    """Checks the quoting. Arrow accepts any, so a stray quote would join rows unseen.

    In regular text quotes open and close by turns, each at a value's edge or beside its twin.
    """
    data = np.frombuffer(text, np.uint8)
    is_edge = np.isin(np.arange(256), list(f"{dialect.separator}{dialect.quote}\n".encode()))
    seen = 0
    for start in range(0, len(data), _BLOCK_BYTES):
        at = start + np.flatnonzero(data[start : start + _BLOCK_BYTES] == ord(dialect.quote))
        outside = np.concatenate([at[seen % 2 :: 2] - 1, at[1 - seen % 2 :: 2] + 1])
        if not is_edge[data.take(outside, mode="clip")].all():
            return False
        seen += len(at)
    return seen % 2 == 0
