"""Reads a CSV file, or one like it, into text columns. No row is dropped or repaired unseen."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from mastering.engine.core.errors import EmptyFileError, InputError
from mastering.engine.core.progress import Progress
from mastering.engine.reading.dialect import (
    Dialect,
    Misquoted,
    lines_before,
    split_columns,
    split_rows,
)
from mastering.engine.reading.findings import Findings, counted
from mastering.engine.reading.header import SAMPLED_ROWS, filled, no_such_header, note_header
from mastering.engine.reading.layout import NO_SEPARATOR, TextLayout, find_layout, line_start
from mastering.engine.reading.options import NO_HEADER, NO_QUOTE, OptionError
from mastering.engine.reading.table import (
    STAGE,
    Row,
    TextTable,
    column_names,
    table_of_columns,
    table_of_rows,
)

_MISQUOTED = "has a quote that is not closed at the end of its value"


@dataclass(frozen=True)
class _Body:
    """Holds the text under the header."""

    text: bytes
    dialect: Dialect
    first_line: int
    is_cut: bool
    lines_before: int = 0
    """This many of the file's lines come before `text`."""

    @property
    def start(self) -> int:
        return line_start(self.text, self.first_line - self.lines_before)

    def rows(self) -> Iterator[Row]:
        return split_rows(self.text, self.dialect, self.first_line, self.start, is_cut=self.is_cut)


def read_delimited(
    text: bytes, findings: Findings, progress: Progress, *, is_cut: bool = False
) -> TextTable:
    titles, width, body = _start_of(text, findings, is_cut=is_cut)
    progress(STAGE, 0.3)
    if table := _by_columns(body, titles, width, findings):
        return table
    last_line = text.count(b"\n") + 1
    rows = _regular_rows(body.rows(), titles, width, findings)
    return table_of_rows(
        titles, rows, findings, lambda line: progress(STAGE, 0.3 + 0.7 * line / last_line)
    )


def delimited_pieces(texts: Iterator[bytes], findings: Findings) -> Iterator[TextTable]:
    """Reads a file in pieces.

    A quoted value may go on in the next text, so a doubtful text's last row waits for it.
    """
    titles, width, body = _start_of(next(texts, b""), findings, is_cut=True)
    for following in chain(texts, [b""]):
        body = replace(body, is_cut=bool(following))
        table = _by_columns(body, titles, width, findings)
        next_line = body.lines_before + body.text.count(b"\n") + 1
        if not table:
            rows = list(body.rows())
            if following:
                next_line = rows.pop()[0] if rows else body.first_line
            regular = _regular_rows(iter(rows), titles, width, findings)
            table = table_of_rows(titles, regular, findings, lambda _: None)
        yield table
        waiting = body.text[replace(body, first_line=next_line).start :]
        body = _Body(waiting + following, body.dialect, next_line, True, next_line - 1)


def _start_of(text: bytes, findings: Findings, *, is_cut: bool) -> tuple[list[str], int, _Body]:
    """Gives the titles, the rows' width, and what follows the header."""
    layout = find_layout(text, findings.options)
    _note_dialect(layout.dialect, findings)
    titles, body = _header_and_body(_Body(text, layout.dialect, 1, is_cut), layout, findings)
    column_names(titles)  # refuses a header past the limits before any row is read
    return titles, _usual_width(body, titles), body


def _by_columns(body: _Body, titles: list[str], width: int, findings: Findings) -> TextTable | None:
    """Reads regular text the quick way, or gives None."""
    columns = split_columns(body.text, body.dialect, width, body.start)
    if not columns or any(extra.null_count < len(extra) for extra in columns[len(titles) :]):
        return None
    del columns[len(titles) :]
    lines = body.first_line + lines_before(body.text, columns, body.start)
    return table_of_columns(titles[:width], columns, lines, findings)


def _note_dialect(dialect: Dialect, findings: Findings) -> None:
    if dialect.quote != '"' and not findings.options.quote:
        findings.notes.append(
            "Values in single quotes (') were read without them. If they belong to the values, "
            "name another quote."
            if dialect.quote
            else "Quotes were kept as part of the values, because some do not enclose one."
        )
    if dialect.backslash_escapes:
        findings.notes.append("A backslash was read as escaping the character after it.")
    findings.settle(quote=dialect.quote or NO_QUOTE)
    if dialect.separator != NO_SEPARATOR:
        findings.settle(separator=dialect.separator)
    else:
        findings.settle(separator=findings.options.separator or ",".replace(dialect.quote, ""))
        findings.notes.append(
            "The file was read as one column. If it has more, name the separator and header row."
        )


def _header_and_body(
    whole: _Body, layout: TextLayout, findings: Findings
) -> tuple[list[str], _Body]:
    named_row = findings.options.header_row
    if not layout.rows:
        if any(filled(cells) for _, cells in replace(whole, first_line=named_row or 1).rows()):
            raise InputError("The file has no header or rows near its start.")
        raise (
            no_such_header(named_row, findings)
            if named_row
            else EmptyFileError("The file is empty.")
        )
    line, titles = layout.rows[layout.header_at]
    if named_row == NO_HEADER:
        width = Counter(len(cells) for _, cells in layout.rows).most_common(1)[0][0]
        return [""] * width, replace(whole, first_line=line)
    if named_row and line != named_row:
        raise no_such_header(named_row, findings)
    for number, cells in layout.rows[: layout.header_at + 1]:
        is_wide_enough = cells[0].count(layout.dialect.separator) + 1 >= len(titles)
        if isinstance(cells, Misquoted) and is_wide_enough:
            raise OptionError(
                f"The header, line {number:,}, {_MISQUOTED}. Check the separator and the quote.",
                "separator",
                "quote",
            )
    lines_above = whole.text[: line_start(whole.text, line)].decode().split("\n")
    above = [
        (number, [words])
        for number, words in enumerate(lines_above, 1)
        if words.replace(layout.dialect.separator, "").strip()
    ]
    note_header(layout.rows[layout.header_at :], above, findings)
    return titles, replace(whole, first_line=line + 1 + "".join(titles).count("\n"))


def _usual_width(body: _Body, titles: list[str]) -> int:
    """Differs from the header's when only the header, or only the rows, end in a separator."""
    widths = Counter({len(titles): 0})
    with suppress(InputError):
        for _, cells in islice(body.rows(), SAMPLED_ROWS):
            fits = not filled(cells[len(titles) :]) and not filled(titles[len(cells) :])
            widths[len(cells)] += bool(fits and filled(cells) and filled(titles))
    return widths.most_common(1)[0][0]


def _regular_rows(
    rows: Iterator[Row], titles: list[str], width: int, findings: Findings
) -> Iterator[Row]:
    expected = "the header has" if filled(titles) else "most rows have"
    for line, cells in rows:
        if isinstance(cells, Misquoted):
            findings.add_ragged(line, _MISQUOTED, list(cells))
        elif (
            len(cells) == len(titles)
            # One row with a spare empty cell may be a value split in two, so it is not excused.
            or (len(cells) == width and not filled(cells[len(titles) :]))
            or not filled(cells)
        ):
            yield line, cells
        else:
            reason = f"has {counted(len(cells), 'value')} where {expected} {len(titles):,}"
            findings.add_ragged(line, reason, cells)
