"""Finds how delimited text is laid out, by trying the likely dialects on its first rows."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.reading import limits
from mastering.engine.reading.dialect import Dialect, Misquoted, split_rows
from mastering.engine.reading.header import (
    SAMPLED_ROWS,
    filled,
    header_position,
    usual_names,
    usual_width,
)
from mastering.engine.reading.options import NO_QUOTE, OptionError, ReadOptions
from mastering.engine.reading.table import Row

NO_SEPARATOR = "\uffff"
"""Splits nothing, as Unicode keeps it out of text."""

# In a tie the earlier wins: a comma is the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_UNUSUAL_SEPARATORS = "%^~:#!¦§\x01\x1f"
_EXCEL_SEPARATOR_LINE = re.compile(rb'"?sep=([\t !#-/:-@^|~])"?[,;\t]*\n', re.IGNORECASE)


@dataclass(frozen=True)
class TextLayout:
    dialect: Dialect
    rows: list[Row]
    """These are the first rows that hold something."""
    header_at: int

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_at][1] if self.rows else []

    @property
    def regularity(self) -> float:
        """Gives the share of the rows that split as the table does."""
        widths = {usual_width(self.rows), len(self.header)} - {1}
        alike = sum(len(cells) in widths for _, cells in self.rows[self.header_at :])
        return alike / len(self.rows) if len(self.header) > 1 else 0


def find_layout(text: bytes, options: ReadOptions) -> TextLayout:
    declared = _EXCEL_SEPARATOR_LINE.match(text)
    separator = options.separator or (declared[1].decode() if declared else "")
    first_line = options.header_row or (2 if declared else 1)
    start = line_start(text, first_line)
    head = text[start : text.find(b"\n", start + limits.SAMPLE_BYTES) + 1 or None]

    def tried(dialect: Dialect) -> TextLayout:
        every = split_rows(head, dialect, first_line, is_cut=start + len(head) < len(text))
        rows: list[Row] = []
        # A wrong dialect may trip over a limit. The full read reports the faults of the right one.
        with suppress(InputError):
            top = islice(every, limits.SAMPLE_ROWS)
            rows.extend(islice((row for row in top if filled(row[1])), SAMPLED_ROWS))
        is_open = options.header_row is None and bool(rows)
        return TextLayout(dialect, rows, header_position(rows) if is_open else 0)

    quote = options.quote or _likely_quote(head, separator or _SEPARATORS)
    layouts = [
        tried(dialect)
        for each in separator or _SEPARATORS.replace(quote, "")
        for dialect in _dialects(text, each, quote, is_sure=bool(options.quote))
    ]
    best = max(layouts, key=lambda layout: (layout.regularity, len(layout.header)))
    if not separator and (best.header_at or best.regularity <= 0.5):
        for each in _UNUSUAL_SEPARATORS.replace(quote, ""):
            _refuse_if_better(tried(replace(best.dialect, separator=each)), best)
    if best.regularity and not _is_one_column(best, text):
        return best
    return tried(replace(best.dialect, separator=NO_SEPARATOR))


def line_start(text: bytes, line: int) -> int:
    return sum(map(len, islice(io.BytesIO(text), line - 1)))


def _likely_quote(head: bytes, separators: str) -> str:
    """Guesses the quote.

    Single quotes count only if nearly every line has a value in them, and none in double.
    """
    lines = [line for line in head.decode().split("\n", SAMPLED_ROWS)[:SAMPLED_ROWS] if line]
    marks = re.escape(separators)
    if "'" in separators or any(re.search(f'(^|[{marks}]) ?"', line) for line in lines):
        return "'" if '"' in separators else '"'
    opens, closes = re.compile(f"(^|[{marks}]) ?'"), re.compile(f"'([{marks}]|$)")
    enclosed = sum(bool(opens.search(line) and closes.search(line)) for line in lines)
    return "'" if enclosed >= max(2, 0.8 * (len(lines) - 1)) or '"' in separators else '"'


def _dialects(text: bytes, separator: str, quote: str, *, is_sure: bool) -> Iterator[Dialect]:
    """Yields the dialects that could fit, the likeliest first."""
    if quote == NO_QUOTE:
        yield Dialect(separator, "")
        return
    may_escape = b"\\" in text and f"\\{quote}".encode() in text
    if may_escape and quote == "'":
        yield Dialect(separator, quote, backslash_escapes=True)
    yield Dialect(separator, quote)
    if may_escape and quote != "'":
        yield Dialect(separator, quote, backslash_escapes=True)
    if separator == "\t" and not is_sure:  # most programs write tab-separated text unquoted
        yield Dialect(separator, "")


def _refuse_if_better(unusual: TextLayout, best: TextLayout) -> None:
    if unusual.regularity > max(0.9, best.regularity) and len(unusual.rows) > 1:
        mark = unusual.dialect.separator
        shown = quoted(mark) if mark.isprintable() else f"the character U+{ord(mark):04X}"
        raise OptionError(
            f"The file seems to have {shown} between its columns. If so, name it as the "
            "separator; if it has one column, name the comma.",
            "separator",
        )


def _is_one_column(layout: TextLayout, text: bytes) -> bool:
    """Tells a header over values such as "Lee, Ann" from a title over a table."""
    (line, first), *others = layout.rows
    if len(first) > 1 or isinstance(first, Misquoted) or not layout.header_at:
        return False
    if usual_names(layout.header) > usual_names(first):
        return False
    below = layout.rows[layout.header_at :]
    if sum(len(cells) == len(layout.header) for _, cells in below) <= len(below) / 2:
        return True
    is_set_apart = others[0][0] > line + 1
    raw = text[line_start(text, below[0][0]) : line_start(text, below[0][0] + 1)]
    reads_as_prose = f"{layout.dialect.separator} ".encode() in raw
    is_doubtful = reads_as_prose or layout.regularity <= 0.5
    return bool(usual_names(first)) or (is_doubtful and not is_set_apart)
